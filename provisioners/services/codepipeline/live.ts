export const codePipelineTypes = {};
