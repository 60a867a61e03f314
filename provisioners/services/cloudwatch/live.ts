export const cloudWatchTypes = {};
