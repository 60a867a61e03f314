apiVersion: stackyard.dev/v1alpha1
kind: StackSet
metadata:
  name: baseline
spec:
  template: |
    Parameters:
      Greeting: { Type: String, Default: hello }
    Resources:
      Greeter:
        Type: AWS::SSM::Parameter
        Properties: { Name: greeting, Type: String, Value: !Ref Greeting }
  instances:
    - accounts: ["222222222222"]
      regions: [us-east-1, eu-west-1]
    - accounts: ["333333333333"]
      regions: [us-east-1]
      parameterOverrides: { Greeting: howdy }
  operationPreferences:
    regionConcurrencyType: PARALLEL
