export const stepFunctionsTypes = {};
