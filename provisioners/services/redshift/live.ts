export const redshiftTypes = {};
