export const route53Types = {};
