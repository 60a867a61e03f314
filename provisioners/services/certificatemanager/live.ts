export const certificateManagerTypes = {};
