export const wafv2Types = {};
