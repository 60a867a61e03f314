export const backupTypes = {};
