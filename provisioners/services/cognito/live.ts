export const cognitoTypes = {};
