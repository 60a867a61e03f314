export const autoScalingTypes = {};
