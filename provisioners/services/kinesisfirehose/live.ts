export const kinesisFirehoseTypes = {};
