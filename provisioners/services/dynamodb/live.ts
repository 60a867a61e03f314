export const dynamoDbTypes = {};
