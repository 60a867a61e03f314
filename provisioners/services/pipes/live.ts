export const pipesTypes = {};
