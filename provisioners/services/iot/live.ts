export const iotTypes = {};
