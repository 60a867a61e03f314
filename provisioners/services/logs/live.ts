export const logsTypes = {};
