export const codeBuildTypes = {};
