export const eventsTypes = {};
