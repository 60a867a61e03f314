export const apiGatewayTypes = {};
