export const kinesisTypes = {};
