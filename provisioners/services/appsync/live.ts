export const appSyncTypes = {};
