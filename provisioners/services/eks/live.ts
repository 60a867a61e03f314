export const eksTypes = {};
