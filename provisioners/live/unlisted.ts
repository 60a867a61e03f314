/** The live types of which only those with a CloudResource are listed, each with the reason. */
export const UNLISTED_TYPES: Record<string, string> = {
  "AWS::ApiGateway::Account": "It is a setting of the account, and has no id in API Gateway.",
  "AWS::CloudFormation::ChangeSet": "A change set belongs to its stack, whose ListChangeSets has it.",
  "AWS::CloudFormation::Macro": "No API makes one.",
  "AWS::CloudFormation::PublicTypeVersion": "No account is a publisher, so none can be made.",
  "AWS::CloudFormation::Publisher": "No account is a publisher, so none can be made.",
  "AWS::DynamoDB::GlobalTable": "The backend has only a table in each region, which is listed as a Table.",
  "AWS::IAM::Policy": "IAM has only its copies, which are each a GroupPolicy, a RolePolicy or a UserPolicy.",
  "AWS::IAM::UserToGroupAddition": "IAM has only the memberships, which are in each user's `Groups`.",
  "AWS::SecretsManager::SecretTargetAttachment": "It only adds fields to a secret's value.",
  "AWS::SNS::TopicPolicy": "SNS has only its copies, which are each a TopicInlinePolicy.",
  "AWS::SQS::QueuePolicy": "SQS has only its copies, which are each a QueueInlinePolicy.",
  "Custom::DynamoDBReplica": "It is a custom resource. The replica is a table in its region.",
};
