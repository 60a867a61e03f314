export const applicationAutoScalingTypes = {};
