export const apiGatewayV2Types = {};
