# Generated from crds/schemas by `make generate`.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: stacks.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: Stack
    plural: stacks
    singular: stack
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Region
          type: string
          jsonPath: .spec.region
        - name: Status
          type: string
          jsonPath: .status.stackStatus
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Resources
          type: integer
          jsonPath: .status.resources.total
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Drift
          type: string
          jsonPath: .status.drift.status
          priority: 1
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          description: A CloudFormation stack. Applying one creates it, editing updates it, and deleting tears it down.
          required:
            - spec
          properties:
            spec:
              description: What the Stack asks for or stores.
              type: object
              properties:
                stackName:
                  description: The stack's name in AWS. The default is the object's name.
                  type: string
                  maxLength: 128
                  pattern: ^[a-zA-Z][-a-zA-Z0-9]*$
                region:
                  default: us-east-1
                  description: The AWS region.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: region cannot be changed
                  type: string
                  maxLength: 32
                  pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                template:
                  description: The template, as JSON or YAML text. It wins over any other source.
                  type: string
                templateRef:
                  description: The name of a Template object that holds the template.
                  type: string
                parameters:
                  description: The values of the template's parameters, by name.
                  type: object
                  additionalProperties:
                    type: string
                parametersFrom:
                  description: A Secret with more parameter values, one per key.
                  type: string
                capabilities:
                  description: What the template is allowed to do.
                  type: array
                  items:
                    type: string
                    enum:
                      - CAPABILITY_IAM
                      - CAPABILITY_NAMED_IAM
                      - CAPABILITY_AUTO_EXPAND
                tags:
                  description: Tags for the stack and its resources.
                  type: object
                  additionalProperties:
                    type: string
                notificationARNs:
                  description: The SNS topics to publish the stack's events to.
                  type: array
                  items:
                    type: string
                roleARN:
                  description: The ARN of the service role. Later operations keep using it if this is left out.
                  type: string
                rollbackConfiguration:
                  description: Alarms that roll a create or an update back.
                  type: object
                  properties:
                    monitoringTimeInMinutes:
                      description: How long to keep watching the alarms after every resource is deployed.
                      type: integer
                      minimum: 0
                      maximum: 180
                    rollbackTriggers:
                      description: The CloudWatch alarms. If one is in the ALARM state, the operation fails.
                      type: array
                      items:
                        type: object
                        properties:
                          arn:
                            type: string
                            description: The alarm's ARN.
                          type:
                            type: string
                            description: The alarm's resource type, such as AWS::CloudWatch::Alarm.
                        required:
                          - arn
                          - type
                resourceTypes:
                  description: Patterns for the types that the template may use.
                  type: array
                  items:
                    type: string
                onFailure:
                  description: DO_NOTHING disables rollback. DELETE applies to a create. The default is ROLLBACK.
                  type: string
                  enum:
                    - ROLLBACK
                    - DO_NOTHING
                    - DELETE
                mode:
                  description: EXPRESS does not wait for resources to stabilize, nor roll back by default.
                  type: string
                  enum:
                    - STANDARD
                    - EXPRESS
                disableValidation:
                  description: Skip pre-deployment validation.
                  type: boolean
                retainExceptOnCreate:
                  description: A rollback deletes new resources even if they say Retain.
                  type: boolean
                templateFrom:
                  description: Where to read the template. Editing it there updates the stack. It wins over templateRef.
                  type: object
                  properties:
                    configMap:
                      type: string
                      minLength: 1
                      description: The name of a ConfigMap in the stack's namespace.
                    key:
                      type: string
                      minLength: 1
                      description: The key that has the template.
                  required:
                    - configMap
                    - key
                filesFrom:
                  description: >-
                    ConfigMaps with code or nested templates. Each key becomes an object in the bucket
                    stackyard-files-<region>.
                  maxItems: 100
                  type: array
                  items:
                    type: string
                    minLength: 1
                dependsOn:
                  description: The Stack objects in this namespace that must be Ready before an edit of this one is deployed.
                  maxItems: 100
                  type: array
                  items:
                    type: string
                    minLength: 1
                suspend:
                  description: Start no new operation, apart from a deletion.
                  type: boolean
                retryInterval:
                  description: How long after a failure to try again, such as 30s or 1h30m. By default it is not tried again.
                  type: string
                  maxLength: 32
                  pattern: ^([0-9]+[hms])+$
                  x-kubernetes-validations:
                    - rule: duration(self) >= duration('1s')
                      message: must be at least 1s
                driftDetection:
                  description: Detect drift on a schedule.
                  type: object
                  properties:
                    interval:
                      type: string
                      maxLength: 32
                      pattern: ^([0-9]+[hms])+$
                      x-kubernetes-validations:
                        - rule: duration(self) >= duration('1s')
                          message: must be at least 1s
                      description: The time between detections, such as 10m.
                    mode:
                      default: report
                      description: report only sets status.drift and raises an Event. revert also undoes the drift.
                      type: string
                      enum:
                        - report
                        - revert
                  required:
                    - interval
                timeoutInMinutes:
                  description: How long a create may take.
                  type: integer
                  minimum: 1
                stackPolicy:
                  description: The stack policy, as JSON text.
                  type: string
                terminationProtection:
                  description: Refuse DeleteStack and kubectl delete.
                  type: boolean
                writeOutputsTo:
                  description: Objects to keep the outputs in, for pods. A ConfigMap omits outputs built from NoEcho values.
                  type: object
                  properties:
                    configMap:
                      description: The name of a ConfigMap in the stack's namespace.
                      type: string
                    secret:
                      description: The name of a Secret in the stack's namespace.
                      type: string
                parent:
                  description: Set on a nested stack.
                  type: object
                  properties:
                    stackId:
                      type: string
                      description: The parent stack's ARN.
                    rootId:
                      type: string
                      description: The ARN of the stack at the top of the nesting.
                    resource:
                      type: string
                      description: The CloudResource that stands for this stack in its parent.
                    lineage:
                      type: array
                      items:
                        type: string
                      description: A digest of each ancestor's template and parameters.
                  required:
                    - stackId
                    - rootId
                    - resource
                    - lineage
                requests:
                  description: Operations asked for, oldest first. Each is carried out once. Editing the spec needs none.
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        minLength: 1
                        maxLength: 128
                        description: Any text not yet used in this list. It becomes the operation's id.
                      action:
                        type: string
                        enum:
                          - Review
                          - Create
                          - Update
                          - Delete
                          - Rollback
                          - ContinueRollback
                          - Cancel
                          - Commit
                          - Import
                          - Refactor
                        description: >-
                          The operation. Review makes an empty stack for a change set. Commit lets a nested stack clean
                          up after its update.
                      time:
                        description: When the request was made.
                        type: string
                        format: date-time
                      token:
                        description: The caller's ClientRequestToken.
                        type: string
                      inputDigest:
                        description: A digest of the call that had the token, which a retry must match.
                        type: string
                      inputDigestFrom:
                        description: The Secret that has `inputDigest`, if the call had hidden values.
                        type: string
                      roleARN:
                        description: The ARN of the service role to use from this operation on.
                        type: string
                      caller:
                        description: >-
                          The role or user that made the request, as JSON. Without a service role, the operation has its
                          permissions.
                        type: string
                      mode:
                        description: 'Delete and Rollback: the deployment mode.'
                        type: string
                        enum:
                          - STANDARD
                          - EXPRESS
                      changeSetId:
                        description: 'Create and Update: the change set being executed.'
                        type: string
                      resolvedParameters:
                        description: >-
                          Create and Update: the values of SSM-typed parameters, as they were when the request was
                          checked.
                        type: object
                        additionalProperties:
                          type: string
                      processedTemplateRef:
                        description: >-
                          Create and Update: a Template with the transforms already applied, to deploy without running
                          them.
                        type: string
                      imports:
                        description: 'Create and Update: logical ids of existing resources to adopt.'
                        type: array
                        items:
                          type: string
                      resourcesToImport:
                        description: 'Import: the resources, and nothing else.'
                        type: array
                        items:
                          type: object
                          properties:
                            logicalId:
                              type: string
                              description: The resource's logical id in the template.
                            type:
                              type: string
                              description: The CloudFormation resource type.
                            identifier:
                              type: object
                              additionalProperties:
                                type: string
                              description: The values of the type's primary identifier, by name.
                          required:
                            - logicalId
                            - type
                            - identifier
                      reversals:
                        type: object
                        additionalProperties:
                          type: string
                          enum:
                            - Modified
                            - Synced
                            - Deleted
                        description: >-
                          The drifted resources to bring back to the template, by logical id. Synced is one that already
                          matches the new template.
                      refactor:
                        description: 'Refactor: this stack''s part in a StackRefactor.'
                        type: object
                        properties:
                          step:
                            type: string
                            enum:
                              - Hold
                              - Apply
                              - Release
                            description: Hold keeps other operations off the stack. Apply then makes the moves, or Release cancels.
                          id:
                            type: string
                            description: The StackRefactor's name.
                          templateRef:
                            description: 'Apply: the Template that the stack has after the refactor.'
                            type: string
                          arrivals:
                            description: 'Apply: the `spec.seed` of each CloudResource that moves here, by its new logical id.'
                            type: object
                            additionalProperties:
                              type: string
                        required:
                          - step
                          - id
                      fromParent:
                        description: The request is part of an operation on the parent stack.
                        type: boolean
                      undoing:
                        description: 'Delete: the parent is rolling back the creation of this stack.'
                        type: boolean
                      stackPolicyDuringUpdate:
                        description: 'Update: a stack policy for this update alone.'
                        type: string
                      retainResources:
                        description: 'Delete: logical ids to leave behind.'
                        type: array
                        items:
                          type: string
                      resourcesToSkip:
                        description: 'ContinueRollback: logical ids not to roll back.'
                        type: array
                        items:
                          type: string
                      force:
                        description: 'Delete and ContinueRollback: skip every resource that failed.'
                        type: boolean
                      retainExceptOnCreate:
                        description: 'Rollback: delete new resources even if they say Retain.'
                        type: boolean
                    required:
                      - id
                      - action
              x-kubernetes-validations:
                - rule: >-
                    has(self.stackName) == has(oldSelf.stackName) && (!has(self.stackName) || self.stackName ==
                    oldSelf.stackName)
                  message: stackName cannot be changed
            status:
              description: The state of the Stack, as Stackyard last saw it.
              type: object
              properties:
                stackId:
                  description: The stack's ARN.
                  type: string
                stackStatus:
                  description: The stack's status, as DescribeStacks reports it.
                  type: string
                  enum:
                    - REVIEW_IN_PROGRESS
                    - CREATE_IN_PROGRESS
                    - CREATE_COMPLETE
                    - CREATE_FAILED
                    - ROLLBACK_IN_PROGRESS
                    - ROLLBACK_COMPLETE
                    - ROLLBACK_FAILED
                    - UPDATE_IN_PROGRESS
                    - UPDATE_COMPLETE_CLEANUP_IN_PROGRESS
                    - UPDATE_COMPLETE
                    - UPDATE_FAILED
                    - UPDATE_ROLLBACK_IN_PROGRESS
                    - UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS
                    - UPDATE_ROLLBACK_COMPLETE
                    - UPDATE_ROLLBACK_FAILED
                    - DELETE_IN_PROGRESS
                    - DELETE_COMPLETE
                    - DELETE_FAILED
                    - IMPORT_IN_PROGRESS
                    - IMPORT_COMPLETE
                    - IMPORT_ROLLBACK_IN_PROGRESS
                    - IMPORT_ROLLBACK_COMPLETE
                stackStatusReason:
                  description: Why the stack has that status.
                  type: string
                detailedStatus:
                  description: >-
                    CONFIGURATION_COMPLETE: all resources are applied, but some are not ready yet. VALIDATION_FAILED:
                    pre-deployment validation failed.
                  type: string
                  enum:
                    - CONFIGURATION_COMPLETE
                    - VALIDATION_FAILED
                waiting:
                  description: >-
                    The operation has yet to start, or waits for a signal, an injected delay, a resource to become
                    ready, or the alarms' monitoring time.
                  type: boolean
                awaitingParent:
                  description: A nested stack waits for its parent to commit or roll back.
                  type: boolean
                parentId:
                  description: For a nested stack, its parent's ARN.
                  type: string
                rootId:
                  description: For a nested stack, the ARN of the stack at the top of the nesting.
                  type: string
                operation:
                  description: The running operation, or the last one.
                  type: object
                  properties:
                    id:
                      type: string
                      description: The operation's id.
                    type:
                      type: string
                      enum:
                        - CREATE_STACK
                        - UPDATE_STACK
                        - DELETE_STACK
                        - ROLLBACK
                        - CONTINUE_ROLLBACK
                      description: The kind of operation.
                    onFailure:
                      type: string
                      enum:
                        - ROLLBACK
                        - DO_NOTHING
                        - DELETE
                      description: What happens if the operation fails.
                    mode:
                      description: The deployment mode. EXPRESS does not wait for resources to stabilize.
                      type: string
                      enum:
                        - STANDARD
                        - EXPRESS
                    retainExceptOnCreate:
                      description: A rollback deletes new resources even if they say Retain.
                      type: boolean
                    force:
                      description: The operation skips every resource that failed.
                      type: boolean
                    changeSetId:
                      description: The ARN of the change set that the operation executes.
                      type: string
                    stackPolicyDuringUpdate:
                      description: The stack policy for this update alone. It is shown only while the update runs.
                      type: string
                  required:
                    - id
                    - type
                    - onFailure
                lastOperations:
                  description: The latest operation. If that is a rollback, the operation before it follows.
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        description: The operation's id.
                      type:
                        type: string
                        enum:
                          - CREATE_STACK
                          - UPDATE_STACK
                          - DELETE_STACK
                          - ROLLBACK
                          - CONTINUE_ROLLBACK
                        description: The kind of operation.
                    required:
                      - id
                      - type
                handledRequests:
                  description: The ids in spec.requests that have been taken up.
                  type: array
                  items:
                    type: string
                handledReconcile:
                  description: The last value of the annotation stackyard.dev/reconcile that has been taken up.
                  type: string
                creationTime:
                  description: When the stack was created.
                  type: string
                lastUpdatedTime:
                  description: When the latest update, or execution of a change set, began.
                  type: string
                deletionTime:
                  description: When the stack's deletion, or the rollback of its creation, began.
                  type: string
                changeSetId:
                  description: The ARN of the change set that the latest create or update executed, if any.
                  type: string
                templateRef:
                  description: The Template in effect.
                  type: string
                originalTemplateRef:
                  description: The Template as it was given, if transforms changed it.
                  type: string
                description:
                  description: The Description of the template in effect.
                  type: string
                parameters:
                  description: The parameters in effect.
                  type: array
                  items:
                    type: object
                    properties:
                      key:
                        type: string
                        description: The parameter's name.
                      value:
                        type: string
                        description: The parameter's value, or **** for a NoEcho parameter.
                      resolvedValue:
                        description: For an SSM parameter type, the value of the SSM parameter that `value` names.
                        type: string
                    required:
                      - key
                      - value
                tags:
                  description: The stack's tags in effect.
                  type: object
                  additionalProperties:
                    type: string
                capabilities:
                  description: The capabilities given for the latest create or update.
                  type: array
                  items:
                    type: string
                    enum:
                      - CAPABILITY_IAM
                      - CAPABILITY_NAMED_IAM
                      - CAPABILITY_AUTO_EXPAND
                notificationARNs:
                  description: The SNS topics that the stack's events are published to.
                  type: array
                  items:
                    type: string
                notifiedThrough:
                  description: The sequence number of the last event that was published to notificationARNs.
                  type: integer
                roleARN:
                  description: The ARN of the service role in effect.
                  type: string
                rollbackConfiguration:
                  description: The rollback alarms in effect.
                  type: object
                  properties:
                    monitoringTimeInMinutes:
                      description: How long to keep watching the alarms after every resource is deployed.
                      type: integer
                      minimum: 0
                      maximum: 180
                    rollbackTriggers:
                      description: The CloudWatch alarms. If one is in the ALARM state, the operation fails.
                      type: array
                      items:
                        type: object
                        properties:
                          arn:
                            type: string
                            description: The alarm's ARN.
                          type:
                            type: string
                            description: The alarm's resource type, such as AWS::CloudWatch::Alarm.
                        required:
                          - arn
                          - type
                timeoutInMinutes:
                  description: The time limit that the stack was created with.
                  type: integer
                outputs:
                  description: The stack's outputs.
                  type: array
                  items:
                    type: object
                    properties:
                      key:
                        type: string
                        description: The output's name in the template.
                      value:
                        type: string
                        description: The output's value, or **** if it is built from a NoEcho value.
                      description:
                        description: The output's description in the template.
                        type: string
                      exportName:
                        description: The name that the value is exported under.
                        type: string
                    required:
                      - key
                      - value
                outputsWrittenTo:
                  description: >-
                    Where the outputs were last written, so that an object dropped from spec.writeOutputsTo is cleaned
                    up.
                  type: object
                  properties:
                    configMap:
                      description: The name of a ConfigMap in the stack's namespace.
                      type: string
                    secret:
                      description: The name of a Secret in the stack's namespace.
                      type: string
                resources:
                  description: The number of the stack's resources, by status.
                  type: object
                  properties:
                    total:
                      type: integer
                      description: All resources, apart from deleted ones.
                    complete:
                      type: integer
                      description: Resources whose status ends in _COMPLETE.
                    inProgress:
                      type: integer
                      description: Resources whose status ends in _IN_PROGRESS.
                    failed:
                      type: integer
                      description: Resources whose status ends in _FAILED.
                  required:
                    - total
                    - complete
                    - inProgress
                    - failed
                drift:
                  description: The result of the latest drift detection.
                  type: object
                  properties:
                    status:
                      type: string
                      enum:
                        - DRIFTED
                        - IN_SYNC
                        - UNKNOWN
                      description: Whether the stack's resources differed from its template.
                    checkedAt:
                      type: string
                      description: When the detection ran.
                  required:
                    - status
                    - checkedAt
                observedGeneration:
                  description: >-
                    The metadata.generation that this status was worked out for, or -1 until the operator has seen the
                    object.
                  type: integer
                conditions:
                  description: The standard conditions, which kubectl wait and GitOps tools read.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: Ready, Reconciling or Stalled.
                      status:
                        type: string
                        enum:
                          - 'True'
                          - 'False'
                        description: Whether the condition holds.
                      reason:
                        type: string
                        description: The cause, as one word in CamelCase.
                      message:
                        type: string
                        description: The cause in full. It may be empty.
                      observedGeneration:
                        type: integer
                        description: The metadata.generation that the condition was worked out for.
                      lastTransitionTime:
                        type: string
                        description: When `status` last changed.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: changesets.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: ChangeSet
    plural: changesets
    singular: changeset
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Stack
          type: string
          jsonPath: .spec.stackName
        - name: Status
          type: string
          jsonPath: .status.status
        - name: Execution
          type: string
          jsonPath: .status.executionStatus
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Reason
          type: string
          jsonPath: .status.statusReason
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          description: A preview of what a deployment would change in a stack, which can then be executed.
          required:
            - spec
          properties:
            spec:
              description: What the ChangeSet asks for or stores.
              type: object
              properties:
                stackName:
                  type: string
                  maxLength: 128
                  pattern: ^[a-zA-Z][-a-zA-Z0-9]*$
                  description: The stack's name in AWS. If there is no such stack, one is made for review.
                region:
                  default: us-east-1
                  description: The AWS region.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: region cannot be changed
                  type: string
                  maxLength: 32
                  pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                changeSetName:
                  description: The change set's name in AWS. The default is the object's name.
                  type: string
                  maxLength: 128
                  pattern: ^[a-zA-Z][-a-zA-Z0-9]*$
                description:
                  description: The caller's description of the change set.
                  type: string
                template:
                  description: The template, as JSON or YAML text. It wins over any other source.
                  type: string
                templateRef:
                  description: The name of a Template object that holds the template.
                  type: string
                parameters:
                  description: The values of the template's parameters, by name.
                  type: object
                  additionalProperties:
                    type: string
                parametersFrom:
                  description: A Secret with more parameter values, one per key.
                  type: string
                capabilities:
                  description: What the template is allowed to do.
                  type: array
                  items:
                    type: string
                    enum:
                      - CAPABILITY_IAM
                      - CAPABILITY_NAMED_IAM
                      - CAPABILITY_AUTO_EXPAND
                tags:
                  description: Tags for the stack and its resources.
                  type: object
                  additionalProperties:
                    type: string
                notificationARNs:
                  description: The SNS topics to publish the stack's events to.
                  type: array
                  items:
                    type: string
                roleARN:
                  description: The ARN of the service role. Later operations keep using it if this is left out.
                  type: string
                rollbackConfiguration:
                  description: Alarms that roll a create or an update back.
                  type: object
                  properties:
                    monitoringTimeInMinutes:
                      description: How long to keep watching the alarms after every resource is deployed.
                      type: integer
                      minimum: 0
                      maximum: 180
                    rollbackTriggers:
                      description: The CloudWatch alarms. If one is in the ALARM state, the operation fails.
                      type: array
                      items:
                        type: object
                        properties:
                          arn:
                            type: string
                            description: The alarm's ARN.
                          type:
                            type: string
                            description: The alarm's resource type, such as AWS::CloudWatch::Alarm.
                        required:
                          - arn
                          - type
                resourceTypes:
                  description: Patterns for the types that the template may use.
                  type: array
                  items:
                    type: string
                onFailure:
                  description: DO_NOTHING disables rollback. DELETE applies to a create. The default is ROLLBACK.
                  type: string
                  enum:
                    - ROLLBACK
                    - DO_NOTHING
                    - DELETE
                mode:
                  description: EXPRESS does not wait for resources to stabilize, nor roll back by default.
                  type: string
                  enum:
                    - STANDARD
                    - EXPRESS
                disableValidation:
                  description: Skip pre-deployment validation.
                  type: boolean
                retainExceptOnCreate:
                  description: A rollback deletes new resources even if they say Retain.
                  type: boolean
                resolvedParameters:
                  description: The values of SSM-typed parameters. They are looked up where this is absent.
                  type: object
                  additionalProperties:
                    type: string
                processedTemplateRef:
                  description: A Template with the transforms already applied, to use without running them.
                  type: string
                onStackFailure:
                  description: The caller's OnStackFailure, if it gave one. `onFailure` then has the same value.
                  type: string
                  enum:
                    - ROLLBACK
                    - DO_NOTHING
                    - DELETE
                includeNestedStacks:
                  description: Also preview what changes inside nested stacks.
                  type: boolean
                importExistingResources:
                  description: Adopt existing resources that the template names.
                  type: boolean
                resourcesToImport:
                  description: Makes this an IMPORT change set.
                  type: array
                  items:
                    type: object
                    properties:
                      logicalId:
                        type: string
                        description: The resource's logical id in the template.
                      type:
                        type: string
                        description: The CloudFormation resource type.
                      identifier:
                        type: object
                        additionalProperties:
                          type: string
                        description: The values of the type's primary identifier, by name.
                    required:
                      - logicalId
                      - type
                      - identifier
                revertDrift:
                  description: Compare with the resources as they are, and undo their drift.
                  type: boolean
                nested:
                  description: Set if this previews a nested stack for another change set. `spec.stackName` is then the root stack.
                  type: object
                  properties:
                    parentId:
                      type: string
                      description: The ARN of the parent stack's change set.
                    rootId:
                      type: string
                      description: The ARN of the root stack's change set.
                    stackName:
                      type: string
                      description: The nested stack's name.
                    stackId:
                      type: string
                      description: The nested stack's ARN.
                  required:
                    - parentId
                    - rootId
                    - stackName
                    - stackId
                token:
                  description: The caller's ClientToken, by which a repeated CreateChangeSet is recognized.
                  type: string
                creationTime:
                  description: When the gateway received CreateChangeSet.
                  type: string
                  format: date-time
                execute:
                  description: Set to true to execute the change set.
                  type: boolean
              required:
                - stackName
            status:
              description: The state of the ChangeSet, as Stackyard last saw it.
              type: object
              properties:
                changeSetId:
                  description: The change set's ARN.
                  type: string
                stackId:
                  description: The stack's ARN.
                  type: string
                status:
                  type: string
                  enum:
                    - CREATE_COMPLETE
                    - FAILED
                  description: Whether the changes could be worked out.
                statusReason:
                  description: Why it failed, or why it cannot be executed by itself.
                  type: string
                executionStatus:
                  type: string
                  enum:
                    - UNAVAILABLE
                    - AVAILABLE
                    - EXECUTE_IN_PROGRESS
                    - EXECUTE_COMPLETE
                    - EXECUTE_FAILED
                    - OBSOLETE
                  description: Whether it can be executed, or how its execution went.
                superseded:
                  description: Another change set of the stack has been executed, so AWS's API finds this one only by its ARN.
                  type: boolean
                basedOn:
                  description: The id of the stack's last operation when the changes were worked out.
                  type: string
                specDigest:
                  description: A digest of the spec that the changes were worked out for.
                  type: string
                parameters:
                  description: The parameters that an execution deploys with.
                  type: array
                  items:
                    type: object
                    properties:
                      key:
                        type: string
                        description: The parameter's name.
                      value:
                        type: string
                        description: The parameter's value, or **** for a NoEcho parameter.
                      resolvedValue:
                        description: For an SSM parameter type, the value of the SSM parameter that `value` names.
                        type: string
                    required:
                      - key
                      - value
                resolvedParameters:
                  description: The values of SSM-typed parameters that the changes were worked out with.
                  type: object
                  additionalProperties:
                    type: string
                processedTemplateRef:
                  description: The Template that the transforms produced. An execution deploys it.
                  type: string
                changes:
                  description: A summary of the change to each resource. `preview` has the details.
                  type: array
                  items:
                    type: object
                    properties:
                      action:
                        type: string
                        description: What happens to the resource, such as Add, Modify, Remove or Import.
                      logicalId:
                        type: string
                        description: The resource's logical id.
                      type:
                        type: string
                        description: The CloudFormation resource type.
                      replacement:
                        description: 'Whether the change replaces the resource: True, False or Conditional.'
                        type: string
                      policyAction:
                        description: What happens to the old physical resource, such as Delete, Retain or ReplaceAndDelete.
                        type: string
                      properties:
                        description: The names of the properties that change, and of other parts that do, such as Metadata.
                        type: array
                        items:
                          type: string
                    required:
                      - action
                      - logicalId
                      - type
                reversals:
                  type: object
                  additionalProperties:
                    type: string
                    enum:
                      - Modified
                      - Synced
                      - Deleted
                  description: >-
                    The drifted resources to bring back to the template, by logical id. Synced is one that already
                    matches the new template.
                preview:
                  description: Every detail of the changes, as gzipped JSON in Base64.
                  type: string
                observedGeneration:
                  description: >-
                    The metadata.generation that this status was worked out for, or -1 until the operator has seen the
                    object.
                  type: integer
                conditions:
                  description: The standard conditions, which kubectl wait and GitOps tools read.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: Ready, Reconciling or Stalled.
                      status:
                        type: string
                        enum:
                          - 'True'
                          - 'False'
                        description: Whether the condition holds.
                      reason:
                        type: string
                        description: The cause, as one word in CamelCase.
                      message:
                        type: string
                        description: The cause in full. It may be empty.
                      observedGeneration:
                        type: integer
                        description: The metadata.generation that the condition was worked out for.
                      lastTransitionTime:
                        type: string
                        description: When `status` last changed.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cloudresources.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: CloudResource
    plural: cloudresources
    singular: cloudresource
    shortNames:
      - cres
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Stack
          type: string
          jsonPath: .spec.stackName
        - name: Logical ID
          type: string
          jsonPath: .spec.logicalId
        - name: Type
          type: string
          jsonPath: .spec.type
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Tier
          type: string
          jsonPath: .status.tier
        - name: Retained
          type: string
          jsonPath: .spec.retained
          priority: 1
        - name: Physical ID
          type: string
          jsonPath: .status.physicalId
          priority: 1
        - name: Reason
          type: string
          jsonPath: .status.reason
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: One physical resource. Stacks write these; provisioners act on them.
          required:
            - spec
          properties:
            spec:
              description: What the CloudResource asks for or stores.
              type: object
              properties:
                type:
                  type: string
                  description: The CloudFormation resource type.
                typeVersion:
                  description: For a private type, the TypeVersion whose handlers act on it.
                  type: string
                accountId:
                  type: string
                  description: The id of the AWS account that the resource is in.
                region:
                  type: string
                  description: The AWS region that the resource is in.
                stackId:
                  type: string
                  description: The ARN of the stack that made or imported the resource. Empty if Cloud Control made it.
                stackName:
                  type: string
                  description: The name of that stack.
                logicalId:
                  type: string
                  description: The resource's logical id in that stack's template.
                retained:
                  description: 'The resource belongs to no stack, as after DeletionPolicy: Retain, or if Cloud Control made it.'
                  type: boolean
                seed:
                  type: string
                  description: Unique to this physical resource. Generated names and ids derive from it.
                originalSeed:
                  description: On an imported resource, the seed that its ids derive from.
                  type: string
                origin:
                  description: >-
                    On an imported or moved resource, the stack name and logical id that its generated names derive
                    from.
                  type: object
                  properties:
                    stackName:
                      type: string
                      description: The name of the original stack.
                    logicalId:
                      type: string
                      description: The original logical id.
                  required:
                    - stackName
                    - logicalId
                name:
                  description: The physical name, given or generated.
                  type: string
                deletionPolicy:
                  type: string
                  enum:
                    - Delete
                    - Retain
                    - RetainExceptOnCreate
                    - Snapshot
                  description: What deleting this object does to the resource.
                definition:
                  type: object
                  properties:
                    json:
                      type: string
                      description: JSON text, with **** in place of each hidden value, such as a NoEcho parameter.
                    secret:
                      description: The Secret that holds the hidden values.
                      type: string
                  required:
                    - json
                  description: Properties, Metadata, policies and stack tags, with functions resolved.
                previous:
                  description: The definition that an update starts from.
                  type: object
                  properties:
                    json:
                      type: string
                      description: JSON text, with **** in place of each hidden value, such as a NoEcho parameter.
                    secret:
                      description: The Secret that holds the hidden values.
                      type: string
                  required:
                    - json
                lastApplied:
                  description: If applying `previous` failed, the last definition that was applied in full.
                  type: object
                  properties:
                    json:
                      type: string
                      description: JSON text, with **** in place of each hidden value, such as a NoEcho parameter.
                    secret:
                      description: The Secret that holds the hidden values.
                      type: string
                  required:
                    - json
                departure:
                  description: >-
                    Property values that this task applies in place of the definition's: a change through Cloud Control,
                    or drift that a rollback restores.
                  type: object
                  properties:
                    json:
                      type: string
                      description: JSON text, with **** in place of each hidden value, such as a NoEcho parameter.
                    secret:
                      description: The Secret that holds the hidden values.
                      type: string
                  required:
                    - json
                task:
                  description: What the provisioner is to do.
                  type: object
                  properties:
                    id:
                      type: string
                      description: Identifies the task. `status.taskId` repeats it once the operator reports on it.
                    action:
                      type: string
                      enum:
                        - Create
                        - Update
                        - Delete
                        - Commit
                        - Claim
                      description: >-
                        What to do. Commit lets a nested stack clean up after its update. Claim only retags the resource
                        for a new owner.
                    find:
                      description: 'Create: the physical id of an existing resource, to look up instead of creating one.'
                      type: string
                    revert:
                      description: 'Update: `previous` is the resource as it was found, with its drift.'
                      type: boolean
                    adopt:
                      description: 'Create: take over the existing resource of this name.'
                      type: boolean
                    rollback:
                      description: The task is part of a rollback.
                      type: boolean
                    undoing:
                      description: 'Delete: this rolls back the resource''s creation.'
                      type: boolean
                    snapshot:
                      description: 'Delete: take a snapshot first.'
                      type: boolean
                  required:
                    - id
                    - action
              required:
                - type
                - accountId
                - region
                - stackId
                - stackName
                - logicalId
                - seed
                - deletionPolicy
                - definition
            status:
              description: The state of the CloudResource, as Stackyard last saw it.
              type: object
              properties:
                taskId:
                  description: The id of the task that `phase` refers to.
                  type: string
                phase:
                  type: string
                  enum:
                    - Working
                    - Waiting
                    - Stabilizing
                    - Complete
                    - Failed
                  description: >-
                    How far the task is. Waiting is for a signal or an injected delay. Stabilizing means applied, but
                    not ready yet.
                reason:
                  description: Why the task failed or is held up, or what Stackyard did not do as AWS would.
                  type: string
                tier:
                  description: >-
                    What stands behind the resource: a built-in service, the backend emulator, pods (workload), or only
                    this object (recorded).
                  type: string
                  enum:
                    - built-in
                    - backend
                    - workload
                    - recorded
                physicalId:
                  description: The resource's physical id, which is also the value of Ref.
                  type: string
                attributes:
                  description: The values of Fn::GetAtt.
                  type: object
                  properties:
                    json:
                      type: string
                      description: JSON text, with **** in place of each hidden value, such as a NoEcho parameter.
                    secret:
                      description: The Secret that holds the hidden values.
                      type: string
                  required:
                    - json
                ignored:
                  description: The dotted paths of the properties that were not applied.
                  type: array
                  items:
                    type: string
                verified:
                  description: >-
                    The properties that the service returned unchanged after a create or an update, so that drift
                    detection can compare them.
                  type: array
                  items:
                    type: string
                departure:
                  description: The actual values of properties that are known to differ from the definition. Null means unset.
                  type: object
                  properties:
                    json:
                      type: string
                      description: JSON text, with **** in place of each hidden value, such as a NoEcho parameter.
                    secret:
                      description: The Secret that holds the hidden values.
                      type: string
                  required:
                    - json
                preexisting:
                  description: >-
                    The ids of similar resources that existed before the create. A retry takes any other such id as its
                    own.
                  type: array
                  items:
                    type: string
                inBackend:
                  description: 'For a workload: the resource also exists in the backend, so its service''s API lists it.'
                  type: boolean
                waiting:
                  description: Set while the resource is not ready yet.
                  type: object
                  properties:
                    since:
                      type: string
                      description: When the wait began. The type's timeout counts from here.
                    cause:
                      type: string
                      description: Why the resource is not ready.
                  required:
                    - since
                    - cause
                epoch:
                  description: >-
                    Identifies the run of the external backend that holds the resource, or is `durable` for our own. If
                    the backend's differs, the resource is made again.
                  type: string
                restoredAs:
                  description: >-
                    The id that the resource got when it was made again after a backend restart, if that is not
                    `physicalId`.
                  type: string
                request:
                  description: The last request to a custom resource's provider.
                  type: object
                  properties:
                    id:
                      type: string
                      description: The id of the task, which is also the request's RequestId.
                    tokens:
                      type: array
                      items:
                        type: string
                      description: A digest of the token in each response URL that was handed out.
                    deadline:
                      type: string
                      description: When the resource fails if no response has come.
                    sentAt:
                      description: When the request was sent. Absent until sending has succeeded.
                      type: string
                    response:
                      description: The Secret that holds the provider's response.
                      type: string
                    abandoned:
                      description: Why no response will come.
                      type: string
                  required:
                    - id
                    - tokens
                    - deadline
                hooks:
                  description: The hooks of the last task that had any.
                  type: object
                  properties:
                    taskId:
                      type: string
                      description: The task that they judge.
                    reports:
                      type: array
                      items:
                        type: object
                        properties:
                          id:
                            type: string
                            description: The name of the HookResult, which exists once the hook has ended.
                          typeName:
                            type: string
                            description: The hook's name.
                          versionId:
                            type: string
                            description: Its version.
                          failureMode:
                            type: string
                            enum:
                              - FAIL
                              - WARN
                            description: Whether a failure stops the operation.
                          status:
                            type: string
                            enum:
                              - HOOK_IN_PROGRESS
                              - HOOK_COMPLETE_SUCCEEDED
                              - HOOK_COMPLETE_FAILED
                              - HOOK_FAILED
                            description: HOOK_COMPLETE_FAILED is a verdict. HOOK_FAILED means that the hook gave none.
                          reason:
                            description: The hook's message.
                            type: string
                          details:
                            description: What its failed rules say, a line for each.
                            type: string
                        required:
                          - id
                          - typeName
                          - versionId
                          - failureMode
                          - status
                      description: One for each hook.
                    passed:
                      type: boolean
                      description: They have ended, and the task goes on.
                  required:
                    - taskId
                    - reports
                    - passed
                handler:
                  description: Set while a private type's handler waits for its callback.
                  type: object
                  properties:
                    taskId:
                      type: string
                      description: The task that the handler is working on.
                    round:
                      type: integer
                      description: How often it has been invoked for that.
                    retries:
                      type: integer
                      description: How many of those failed in a way that may pass.
                    startedAt:
                      type: string
                      description: The handler's timeout counts from here.
                    dueAt:
                      type: string
                      description: When it is called back.
                    progress:
                      description: Its last progress event, which is hidden.
                      type: object
                      properties:
                        json:
                          type: string
                          description: JSON text, with **** in place of each hidden value, such as a NoEcho parameter.
                        secret:
                          description: The Secret that holds the hidden values.
                          type: string
                      required:
                        - json
                  required:
                    - taskId
                    - round
                    - retries
                    - startedAt
                    - dueAt
                recordedProgress:
                  description: An outcome that a handler has sent with RecordHandlerProgress.
                  type: object
                  properties:
                    taskId:
                      type: string
                      description: The task that it ends.
                    event:
                      type: object
                      properties:
                        json:
                          type: string
                          description: JSON text, with **** in place of each hidden value, such as a NoEcho parameter.
                        secret:
                          description: The Secret that holds the hidden values.
                          type: string
                      required:
                        - json
                      description: The progress event, which is hidden.
                  required:
                    - taskId
                    - event
                predecessor:
                  description: >-
                    After a custom resource's provider returned a new physical id: the seed of the CloudResource that
                    holds the old one.
                  type: string
                wait:
                  description: The signals that the creation waits for.
                  type: object
                  properties:
                    deadline:
                      type: string
                      description: When the creation fails if too few signals have come.
                    count:
                      type: integer
                      description: How many signals to wait for.
                    percent:
                      description: For an Auto Scaling group, the percentage of the signals that must be successes.
                      type: integer
                    handle:
                      description: The CloudResource that gets the signals, if it is not this one.
                      type: string
                  required:
                    - deadline
                    - count
                signals:
                  description: The signals received so far.
                  type: array
                  items:
                    type: object
                    properties:
                      uniqueId:
                        type: string
                        description: The sender's id for the signal, such as an instance id.
                      status:
                        type: string
                        enum:
                          - SUCCESS
                          - FAILURE
                        description: Whether the sender succeeded.
                      reason:
                        description: The sender's explanation.
                        type: string
                      data:
                        description: The sender's data, which a wait condition returns in its Data attribute.
                        type: string
                    required:
                      - uniqueId
                      - status
                fault:
                  description: The Fault that matched this task.
                  type: object
                  properties:
                    name:
                      type: string
                      description: The Fault's name.
                    message:
                      description: The message that the task is to fail with.
                      type: string
                    startAt:
                      type: string
                      description: When the provisioner is called.
                    stableAt:
                      description: When the resource counts as ready.
                      type: string
                  required:
                    - name
                    - startAt
                observedGeneration:
                  description: '-1 until the operator has seen the object, and then absent.'
                  type: integer
                conditions:
                  description: The standard conditions, which kubectl wait and GitOps tools read.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: Ready, Reconciling or Stalled.
                      status:
                        type: string
                        enum:
                          - 'True'
                          - 'False'
                        description: Whether the condition holds.
                      reason:
                        type: string
                        description: The cause, as one word in CamelCase.
                      message:
                        type: string
                        description: The cause in full. It may be empty.
                      observedGeneration:
                        type: integer
                        description: The metadata.generation that the condition was worked out for.
                      lastTransitionTime:
                        type: string
                        description: When `status` last changed.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: faults.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: Fault
    plural: faults
    singular: fault
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Stack
          type: string
          jsonPath: .spec.stack
        - name: Logical ID
          type: string
          jsonPath: .spec.logicalId
        - name: Operation
          type: string
          jsonPath: .spec.operation
        - name: Times
          type: integer
          jsonPath: .spec.times
        - name: Caught
          type: integer
          jsonPath: .status.caught
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Makes matching resources in its namespace fail or take their time, to rehearse rollbacks.
          required:
            - spec
          properties:
            spec:
              description: What the Fault asks for or stores.
              type: object
              properties:
                stack:
                  description: The stack's name; * matches any text. The default is every stack.
                  type: string
                logicalId:
                  description: The logical id; * matches any text. The default is every resource.
                  type: string
                type:
                  description: The resource type; * matches any text. The default is every type.
                  type: string
                operation:
                  description: The operation to match. The default is all three.
                  type: string
                  enum:
                    - Create
                    - Update
                    - Delete
                rollback:
                  description: True matches only in a rollback, and false only outside one.
                  type: boolean
                message:
                  description: Fail with this message.
                  type: string
                  minLength: 1
                  maxLength: 1024
                delaySeconds:
                  description: Wait this long first.
                  type: number
                  minimum: 0
                  maximum: 86400
                stabilizeSeconds:
                  description: Make the change, then take this long to become ready. With a message, fail at the end of it.
                  type: number
                  minimum: 0
                  maximum: 86400
                times:
                  description: Match only this many operations. The default is all.
                  type: integer
                  minimum: 1
                  maximum: 1000
              x-kubernetes-validations:
                - rule: has(self.message) || has(self.delaySeconds) || has(self.stabilizeSeconds)
                  message: a Fault needs a message, delaySeconds or stabilizeSeconds
            status:
              description: The state of the Fault, as Stackyard last saw it.
              type: object
              properties:
                caught:
                  type: integer
                  description: How many of `times` are used up.
                tasks:
                  type: array
                  items:
                    type: string
                  description: The tasks that matched, so that one which is repeated after a crash counts once.
              required:
                - caught
                - tasks
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: exports.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: Export
    plural: exports
    singular: export
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Export
          type: string
          jsonPath: .spec.exportName
        - name: Region
          type: string
          jsonPath: .spec.region
        - name: Stack
          type: string
          jsonPath: .spec.stackName
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: An exported output and the stacks that import it. One object holds both, so neither can race the other.
          required:
            - spec
          properties:
            spec:
              description: What the Export asks for or stores.
              type: object
              properties:
                exportName:
                  type: string
                  description: The export's name in AWS.
                region:
                  type: string
                  description: The AWS region, within which the name is unique.
                stackId:
                  type: string
                  description: The ARN of the exporting stack.
                stackName:
                  type: string
                  description: The name of the exporting stack.
                value:
                  description: The exported value. Absent while the name is only reserved.
                  type: object
                  properties:
                    json:
                      type: string
                      description: JSON text, with **** in place of each hidden value, such as a NoEcho parameter.
                    secret:
                      description: The Secret that holds the hidden values.
                      type: string
                  required:
                    - json
                locked:
                  description: The value is about to change or go, so no stack may start to import it.
                  type: boolean
                importers:
                  description: The stacks that import the value. It cannot change or be deleted while they do.
                  type: array
                  items:
                    type: object
                    properties:
                      stackName:
                        type: string
                        description: The importing stack's name.
                      uid:
                        type: string
                        description: The UUID at the end of the importing stack's ARN.
                    required:
                      - stackName
                      - uid
              required:
                - exportName
                - region
                - stackId
                - stackName
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: templates.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: Template
    plural: templates
    singular: template
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A template's text, named by its digest.
          required:
            - spec
          properties:
            spec:
              description: What the Template asks for or stores.
              type: object
              properties:
                body:
                  type: string
                  description: The text as it was sent, gzipped, in Base64.
              required:
                - body
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: the content cannot be changed
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: stackledgers.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: StackLedger
    plural: stackledgers
    singular: stackledger
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Stack
          type: string
          jsonPath: .spec.stackName
        - name: Region
          type: string
          jsonPath: .spec.region
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A stack's inventory and newest events, written together at each step. It outlives a deleted stack.
          required:
            - spec
          properties:
            spec:
              description: What the StackLedger asks for or stores.
              type: object
              properties:
                stackName:
                  type: string
                  description: The stack's name in AWS.
                region:
                  type: string
                  description: The AWS region.
                format:
                  type: integer
                  description: The version of the layout of `state`.
                state:
                  type: string
                  description: The stack's state and inventory, as gzipped JSON in Base64.
                secret:
                  description: The Secret with the state's hidden values.
                  type: string
                stackObject:
                  description: The metadata.uid of the Stack that it was last written for.
                  type: string
                resources:
                  description: >-
                    A copy of the statuses of the stack's CloudResources, for a restore from backup, as gzipped JSON in
                    Base64.
                  type: string
                events:
                  type: string
                  description: The newest events, as gzipped JSON in Base64.
                olderEvents:
                  description: The EventChunk with the events just before `events`.
                  type: string
              required:
                - stackName
                - region
                - format
                - state
                - events
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: eventchunks.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: EventChunk
    plural: eventchunks
    singular: eventchunk
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A full page of a stack's event log.
          required:
            - spec
          properties:
            spec:
              description: What the EventChunk asks for or stores.
              type: object
              properties:
                events:
                  type: string
                  description: Events, oldest first, as gzipped JSON in Base64.
                olderEvents:
                  description: The EventChunk that comes before this one.
                  type: string
              required:
                - events
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: the content cannot be changed
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: buckets.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: Bucket
    plural: buckets
    singular: bucket
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Region
          type: string
          jsonPath: .spec.region
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: The S3 bucket of this name. Its objects are on the gateway's volume, and go when it does.
          required:
            - spec
          properties:
            spec:
              description: What the Bucket asks for or stores.
              type: object
              properties:
                region:
                  type: string
                  minLength: 1
                  description: The AWS region of the bucket.
                secret:
                  type: string
                  description: The Secret with the bucket's tags and configuration, any of which may come from a NoEcho parameter.
              required:
                - region
                - secret
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: accounts.stackyard.dev
spec:
  group: stackyard.dev
  scope: Cluster
  names:
    kind: Account
    plural: accounts
    singular: account
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Namespace
          type: string
          jsonPath: .spec.namespace
        - name: Expires
          type: string
          jsonPath: .spec.expiresAt
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Ties an account id, which is its name, to a namespace. Tenants must not be able to write these.
          required:
            - spec
          properties:
            spec:
              description: What the Account asks for or stores.
              type: object
              properties:
                namespace:
                  type: string
                  description: The namespace that is this account.
                namespaceUid:
                  type: string
                  description: The uid of that namespace. A later namespace with the same name is not this account.
                expiresAt:
                  description: When the operator deletes the namespace.
                  type: string
                  format: date-time
              required:
                - namespace
                - namespaceUid
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: driftdetections.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: DriftDetection
    plural: driftdetections
    singular: driftdetection
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Stack
          type: string
          jsonPath: .spec.stackName
        - name: Status
          type: string
          jsonPath: .status.detectionStatus
        - name: Drift
          type: string
          jsonPath: .status.stackDriftStatus
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Drifted
          type: string
          jsonPath: .status.drifted
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          description: One check of a stack's resources against its template. Creating one runs it.
          required:
            - spec
          properties:
            spec:
              description: What the DriftDetection asks for or stores.
              type: object
              properties:
                stackName:
                  type: string
                  maxLength: 128
                  pattern: ^[a-zA-Z][-a-zA-Z0-9]*$
                  description: The stack's name in AWS.
                region:
                  default: us-east-1
                  description: The AWS region.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: region cannot be changed
                  type: string
                  maxLength: 32
                  pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                logicalIds:
                  description: The resources to check. The default is all.
                  maxItems: 500
                  type: array
                  items:
                    type: string
                    maxLength: 255
              required:
                - stackName
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: a detection runs once, so create another
            status:
              description: The state of the DriftDetection, as Stackyard last saw it.
              type: object
              properties:
                detectionStatus:
                  type: string
                  enum:
                    - DETECTION_COMPLETE
                    - DETECTION_FAILED
                  description: Whether the detection succeeded.
                reason:
                  description: Why the detection failed.
                  type: string
                stackId:
                  description: The ARN of the stack that was checked.
                  type: string
                time:
                  type: string
                  description: When the detection finished.
                stackDriftStatus:
                  description: Whether the stack's resources differ from its template.
                  type: string
                  enum:
                    - DRIFTED
                    - IN_SYNC
                    - UNKNOWN
                drifted:
                  description: The logical ids of the resources that were changed or deleted.
                  type: array
                  items:
                    type: string
                sequence:
                  description: Numbers the stack's detections in order. The highest has the latest results.
                  type: integer
                results:
                  description: The latest finding for each resource, as gzipped JSON in Base64.
                  type: string
                observedGeneration:
                  description: '-1 until the operator has seen the object, and then absent.'
                  type: integer
                conditions:
                  description: The standard conditions, which kubectl wait and GitOps tools read.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: Ready, Reconciling or Stalled.
                      status:
                        type: string
                        enum:
                          - 'True'
                          - 'False'
                        description: Whether the condition holds.
                      reason:
                        type: string
                        description: The cause, as one word in CamelCase.
                      message:
                        type: string
                        description: The cause in full. It may be empty.
                      observedGeneration:
                        type: integer
                        description: The metadata.generation that the condition was worked out for.
                      lastTransitionTime:
                        type: string
                        description: When `status` last changed.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: stackrefactors.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: StackRefactor
    plural: stackrefactors
    singular: stackrefactor
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Status
          type: string
          jsonPath: .status.status
        - name: Execution
          type: string
          jsonPath: .status.executionStatus
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          description: Renames resources, or moves them between stacks, without touching them.
          required:
            - spec
          properties:
            spec:
              description: What the StackRefactor asks for or stores.
              type: object
              properties:
                region:
                  default: us-east-1
                  description: The AWS region.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: region cannot be changed
                  type: string
                  maxLength: 32
                  pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                description:
                  description: The caller's description of the refactor.
                  type: string
                stacks:
                  minItems: 1
                  maxItems: 5
                  type: array
                  items:
                    type: object
                    properties:
                      stackName:
                        type: string
                        maxLength: 128
                        pattern: ^[a-zA-Z][-a-zA-Z0-9]*$
                        description: The stack's name in AWS.
                      template:
                        description: The template after the refactor. It wins over templateRef.
                        type: string
                      templateRef:
                        description: The name of a Template object that holds the template after the refactor.
                        type: string
                    required:
                      - stackName
                  description: The stacks that take part, each with its new template.
                mappings:
                  description: Which resource goes where. Needed only for resources that the templates cannot tell apart.
                  type: array
                  items:
                    type: object
                    properties:
                      source:
                        type: object
                        properties:
                          stackName:
                            type: string
                            maxLength: 128
                            pattern: ^[a-zA-Z][-a-zA-Z0-9]*$
                            description: The stack's name in AWS.
                          logicalId:
                            type: string
                            description: The resource's logical id in that stack.
                        required:
                          - stackName
                          - logicalId
                        description: Where the resource is before the refactor.
                      destination:
                        type: object
                        properties:
                          stackName:
                            type: string
                            maxLength: 128
                            pattern: ^[a-zA-Z][-a-zA-Z0-9]*$
                            description: The stack's name in AWS.
                          logicalId:
                            type: string
                            description: The resource's logical id in that stack.
                        required:
                          - stackName
                          - logicalId
                        description: Where the resource is after the refactor.
                    required:
                      - source
                      - destination
                enableStackCreation:
                  description: Create those of `stacks` that do not exist.
                  type: boolean
                execute:
                  description: Set to true to execute the refactor.
                  type: boolean
              required:
                - stacks
            status:
              description: The state of the StackRefactor, as Stackyard last saw it.
              type: object
              properties:
                status:
                  type: string
                  enum:
                    - CREATE_COMPLETE
                    - CREATE_FAILED
                  description: Whether the moves could be worked out.
                statusReason:
                  description: Why the moves could not be worked out.
                  type: string
                executionStatus:
                  type: string
                  enum:
                    - UNAVAILABLE
                    - AVAILABLE
                    - OBSOLETE
                    - EXECUTE_IN_PROGRESS
                    - EXECUTE_COMPLETE
                    - ROLLBACK_IN_PROGRESS
                    - ROLLBACK_COMPLETE
                  description: Whether it can be executed, or how its execution went.
                executionStatusReason:
                  description: Why `executionStatus` is what it is, such as the cause of a rollback.
                  type: string
                stacks:
                  description: The stacks that take part.
                  type: array
                  items:
                    type: object
                    properties:
                      stackName:
                        type: string
                        description: The stack's name in AWS.
                      stackId:
                        type: string
                        description: The stack's ARN.
                      templateRef:
                        type: string
                        description: The Template that the stack has after the refactor.
                      isNew:
                        description: The refactor creates this stack.
                        type: boolean
                      basedOn:
                        description: The id of the stack's last operation when the moves were worked out.
                        type: string
                    required:
                      - stackName
                      - stackId
                      - templateRef
                moves:
                  description: The resources that are renamed or moved.
                  type: array
                  items:
                    type: object
                    properties:
                      source:
                        type: object
                        properties:
                          stackName:
                            type: string
                            maxLength: 128
                            pattern: ^[a-zA-Z][-a-zA-Z0-9]*$
                            description: The stack's name in AWS.
                          logicalId:
                            type: string
                            description: The resource's logical id in that stack.
                        required:
                          - stackName
                          - logicalId
                        description: Where the resource is before the refactor.
                      destination:
                        type: object
                        properties:
                          stackName:
                            type: string
                            maxLength: 128
                            pattern: ^[a-zA-Z][-a-zA-Z0-9]*$
                            description: The stack's name in AWS.
                          logicalId:
                            type: string
                            description: The resource's logical id in that stack.
                        required:
                          - stackName
                          - logicalId
                        description: Where the resource is after the refactor.
                      type:
                        type: string
                        description: The CloudFormation resource type.
                      physicalId:
                        type: string
                        description: The resource's physical id.
                      seed:
                        type: string
                        description: The `spec.seed` of the resource's CloudResource.
                      manual:
                        type: boolean
                        description: The move comes from `spec.mappings`, and was not detected.
                    required:
                      - source
                      - destination
                      - type
                      - physicalId
                      - seed
                      - manual
                decision:
                  description: The exports that the stacks will have. Once this is set, the execution can no longer roll back.
                  type: object
                  properties:
                    json:
                      type: string
                      description: JSON text, with **** in place of each hidden value, such as a NoEcho parameter.
                    secret:
                      description: The Secret that holds the hidden values.
                      type: string
                  required:
                    - json
                observedGeneration:
                  description: >-
                    The metadata.generation that this status was worked out for, or -1 until the operator has seen the
                    object.
                  type: integer
                conditions:
                  description: The standard conditions, which kubectl wait and GitOps tools read.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: Ready, Reconciling or Stalled.
                      status:
                        type: string
                        enum:
                          - 'True'
                          - 'False'
                        description: Whether the condition holds.
                      reason:
                        type: string
                        description: The cause, as one word in CamelCase.
                      message:
                        type: string
                        description: The cause in full. It may be empty.
                      observedGeneration:
                        type: integer
                        description: The metadata.generation that the condition was worked out for.
                      lastTransitionTime:
                        type: string
                        description: When `status` last changed.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: stacksets.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: StackSet
    plural: stacksets
    singular: stackset
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Instances
          type: integer
          jsonPath: .status.instances.total
        - name: Current
          type: integer
          jsonPath: .status.instances.current
        - name: Operation
          type: string
          jsonPath: .status.operation.status
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Drift
          type: string
          jsonPath: .status.driftStatus
          priority: 1
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          description: One template, deployed as a Stack in each of many accounts and regions.
          required:
            - spec
          properties:
            spec:
              description: What the StackSet asks for or stores.
              type: object
              properties:
                stackSetName:
                  description: The name in AWS. The default is the object's name.
                  type: string
                  maxLength: 128
                  pattern: ^[a-zA-Z][-a-zA-Z0-9]*$
                region:
                  default: us-east-1
                  description: The AWS region.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: region cannot be changed
                  type: string
                  maxLength: 32
                  pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                template:
                  description: The template, as JSON or YAML text. It wins over any other source.
                  type: string
                templateRef:
                  description: The name of a Template object that holds the template.
                  type: string
                parameters:
                  description: The values of the template's parameters, by name.
                  type: object
                  additionalProperties:
                    type: string
                parametersFrom:
                  description: A Secret with more parameter values, one per key.
                  type: string
                capabilities:
                  description: What the template is allowed to do.
                  type: array
                  items:
                    type: string
                    enum:
                      - CAPABILITY_IAM
                      - CAPABILITY_NAMED_IAM
                      - CAPABILITY_AUTO_EXPAND
                tags:
                  description: Tags for the stack and its resources.
                  type: object
                  additionalProperties:
                    type: string
                description:
                  description: The stack set's description.
                  type: string
                permissionModel:
                  description: >-
                    Whether deployments use your own roles, or the organization's trusted access. The default is
                    SELF_MANAGED.
                  type: string
                  enum:
                    - SELF_MANAGED
                    - SERVICE_MANAGED
                administrationRoleARN:
                  description: >-
                    SELF_MANAGED: the role that assumes the execution role. The default is
                    AWSCloudFormationStackSetAdministrationRole.
                  type: string
                executionRoleName:
                  description: >-
                    SELF_MANAGED: the role in each target account. The default is
                    AWSCloudFormationStackSetExecutionRole.
                  type: string
                autoDeployment:
                  description: 'SERVICE_MANAGED: what happens when an account joins or leaves a target unit.'
                  type: object
                  properties:
                    enabled:
                      description: Add instances for an account that joins, and remove those of one that leaves.
                      type: boolean
                    retainStacksOnAccountRemoval:
                      description: Keep the stacks of an account that leaves.
                      type: boolean
                    dependsOn:
                      description: >-
                        The ARNs or names of up to 10 stack sets that an account gets before this one, and loses after
                        it.
                      type: array
                      items:
                        type: string
                managedExecution:
                  description: Queue an operation that is asked for while another runs, instead of refusing it.
                  type: boolean
                instances:
                  description: The accounts and regions to have stacks in. Without it, only requests add and remove instances.
                  type: array
                  items:
                    type: object
                    properties:
                      accounts:
                        description: The ids of the target accounts.
                        type: array
                        items:
                          type: string
                          pattern: ^[0-9]{12}$
                      organizationalUnitIds:
                        description: The ids of organizational units or of the root. All accounts beneath them are targets.
                        type: array
                        items:
                          type: string
                      accountFilterType:
                        description: How `accounts` combine with the units' accounts.
                        type: string
                        enum:
                          - NONE
                          - INTERSECTION
                          - DIFFERENCE
                          - UNION
                      regions:
                        description: The target regions.
                        type: array
                        items:
                          type: string
                          maxLength: 32
                          pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                      parameterOverrides:
                        description: Parameter values for these instances, in place of the stack set's.
                        type: object
                        additionalProperties:
                          type: string
                      parameterOverridesFrom:
                        description: A Secret with more overrides, one per key.
                        type: string
                operationPreferences:
                  description: The preferences for operations that an edit or a deletion of this object starts.
                  type: object
                  properties:
                    regionConcurrencyType:
                      description: Whether regions are deployed one after another, which is the default, or together.
                      type: string
                      enum:
                        - SEQUENTIAL
                        - PARALLEL
                    regionOrder:
                      description: The regions to deploy first, in this order.
                      type: array
                      items:
                        type: string
                        maxLength: 32
                        pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                    failureToleranceCount:
                      description: How many accounts may fail in a region before the operation stops there. The default is 0.
                      type: integer
                      minimum: 0
                    failureTolerancePercentage:
                      description: In place of failureToleranceCount, a percentage of the accounts.
                      type: integer
                      minimum: 0
                      maximum: 100
                    maxConcurrentCount:
                      description: How many accounts of a region are deployed at once. The default is 1.
                      type: integer
                      minimum: 1
                    maxConcurrentPercentage:
                      description: In place of maxConcurrentCount, a percentage of the accounts.
                      type: integer
                      minimum: 0
                      maximum: 100
                    concurrencyMode:
                      description: >-
                        Strict, the default, deploys to at most one more account at once than may still fail. Soft has
                        no such limit.
                      type: string
                      enum:
                        - STRICT_FAILURE_TOLERANCE
                        - SOFT_FAILURE_TOLERANCE
                retainStacks:
                  description: Keep the stacks of instances that an edit or a deletion of this object removes.
                  type: boolean
                token:
                  description: The caller's ClientRequestToken, by which a repeated CreateStackSet is recognized.
                  type: string
                requests:
                  description: Operations asked for, oldest first. Each is carried out once.
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      accounts:
                        description: The ids of the target accounts.
                        type: array
                        items:
                          type: string
                          pattern: ^[0-9]{12}$
                      organizationalUnitIds:
                        description: The ids of organizational units or of the root. All accounts beneath them are targets.
                        type: array
                        items:
                          type: string
                      accountFilterType:
                        description: How `accounts` combine with the units' accounts.
                        type: string
                        enum:
                          - NONE
                          - INTERSECTION
                          - DIFFERENCE
                          - UNION
                      regions:
                        description: The target regions.
                        type: array
                        items:
                          type: string
                          maxLength: 32
                          pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                      parameterOverrides:
                        description: Parameter values for these instances, in place of the stack set's.
                        type: object
                        additionalProperties:
                          type: string
                      parameterOverridesFrom:
                        description: A Secret with more overrides, one per key.
                        type: string
                      id:
                        type: string
                        minLength: 1
                        maxLength: 128
                        description: Any text not yet used. It becomes the operation's id.
                      action:
                        type: string
                        enum:
                          - Update
                          - CreateInstances
                          - UpdateInstances
                          - DeleteInstances
                          - DetectDrift
                          - Import
                          - Stop
                          - Sync
                        description: The operation. Sync brings the instances in line with spec.instances again.
                      time:
                        description: When the request was made.
                        type: string
                        format: date-time
                      preferences:
                        description: The order, concurrency and failure tolerance of this operation.
                        type: object
                        properties:
                          regionConcurrencyType:
                            description: Whether regions are deployed one after another, which is the default, or together.
                            type: string
                            enum:
                              - SEQUENTIAL
                              - PARALLEL
                          regionOrder:
                            description: The regions to deploy first, in this order.
                            type: array
                            items:
                              type: string
                              maxLength: 32
                              pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                          failureToleranceCount:
                            description: How many accounts may fail in a region before the operation stops there. The default is 0.
                            type: integer
                            minimum: 0
                          failureTolerancePercentage:
                            description: In place of failureToleranceCount, a percentage of the accounts.
                            type: integer
                            minimum: 0
                            maximum: 100
                          maxConcurrentCount:
                            description: How many accounts of a region are deployed at once. The default is 1.
                            type: integer
                            minimum: 1
                          maxConcurrentPercentage:
                            description: In place of maxConcurrentCount, a percentage of the accounts.
                            type: integer
                            minimum: 0
                            maximum: 100
                          concurrencyMode:
                            description: >-
                              Strict, the default, deploys to at most one more account at once than may still fail. Soft
                              has no such limit.
                            type: string
                            enum:
                              - STRICT_FAILURE_TOLERANCE
                              - SOFT_FAILURE_TOLERANCE
                      keptOverrides:
                        description: 'UpdateInstances: the names of the parameter overrides that keep their values.'
                        type: array
                        items:
                          type: string
                      retainStacks:
                        description: 'DeleteInstances: keep the instances'' stacks.'
                        type: boolean
                      stackIds:
                        description: 'Import: the ARNs of the stacks to import.'
                        type: array
                        items:
                          type: string
                      operationId:
                        description: 'Stop: the id of the operation to stop.'
                        type: string
                    required:
                      - id
                      - action
              x-kubernetes-validations:
                - rule: >-
                    has(self.stackSetName) == has(oldSelf.stackSetName) && (!has(self.stackSetName) || self.stackSetName
                    == oldSelf.stackSetName)
                  message: stackSetName cannot be changed
            status:
              description: The state of the StackSet, as Stackyard last saw it.
              type: object
              properties:
                stackSetId:
                  description: The stack set's id in AWS.
                  type: string
                operation:
                  description: The running operation, or the last one.
                  type: object
                  properties:
                    id:
                      type: string
                      description: The operation's id.
                    action:
                      type: string
                      description: What the operation does.
                    status:
                      type: string
                      description: The operation's status, such as RUNNING, SUCCEEDED or FAILED.
                  required:
                    - id
                    - action
                    - status
                busy:
                  description: An operation is running or queued.
                  type: boolean
                waiting:
                  description: An instance's stack waits for a signal or an injected delay.
                  type: boolean
                instances:
                  description: The number of stack instances, by status.
                  type: object
                  properties:
                    total:
                      type: integer
                      description: All instances.
                    current:
                      type: integer
                      description: Instances that are up to date with the stack set.
                    outdated:
                      type: integer
                      description: Instances that are not up to date, such as those whose deployment is pending or has failed.
                    inoperable:
                      type: integer
                      description: Instances whose deletion failed. Updates leave them out.
                  required:
                    - total
                    - current
                    - outdated
                    - inoperable
                driftStatus:
                  description: DRIFTED or UNKNOWN if any instance is, NOT_CHECKED if none was checked, and otherwise IN_SYNC.
                  type: string
                handledRequests:
                  description: The ids in spec.requests that the operator has taken up.
                  type: array
                  items:
                    type: string
                observedGeneration:
                  description: >-
                    The metadata.generation that this status was worked out for, or -1 until the operator has seen the
                    object.
                  type: integer
                conditions:
                  description: The standard conditions, which kubectl wait and GitOps tools read.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: Ready, Reconciling or Stalled.
                      status:
                        type: string
                        enum:
                          - 'True'
                          - 'False'
                        description: Whether the condition holds.
                      reason:
                        type: string
                        description: The cause, as one word in CamelCase.
                      message:
                        type: string
                        description: The cause in full. It may be empty.
                      observedGeneration:
                        type: integer
                        description: The metadata.generation that the condition was worked out for.
                      lastTransitionTime:
                        type: string
                        description: When `status` last changed.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: stacksetledgers.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: StackSetLedger
    plural: stacksetledgers
    singular: stacksetledger
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Stack set
          type: string
          jsonPath: .spec.stackSetName
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A stack set's instances and operations, written together at each step. It outlives a deleted set.
          required:
            - spec
          properties:
            spec:
              description: What the StackSetLedger asks for or stores.
              type: object
              properties:
                stackSetName:
                  type: string
                  description: The stack set's name in AWS.
                region:
                  type: string
                  description: The AWS region.
                format:
                  type: integer
                  description: The version of the layout of `state`.
                secret:
                  description: The Secret with the state's hidden values.
                  type: string
                state:
                  type: string
                  description: The set's instances and operations, as gzipped JSON in Base64.
              required:
                - stackSetName
                - region
                - format
                - state
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourcerequests.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: ResourceRequest
    plural: resourcerequests
    singular: resourcerequest
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Operation
          type: string
          jsonPath: .spec.operation
        - name: Type
          type: string
          jsonPath: .spec.type
        - name: Identifier
          type: string
          jsonPath: .status.identifier
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A Cloud Control call. The gateway writes it, and the operator has a provisioner carry it out.
          required:
            - spec
          properties:
            spec:
              description: What the ResourceRequest asks for or stores.
              type: object
              properties:
                operation:
                  type: string
                  enum:
                    - CREATE
                    - UPDATE
                    - DELETE
                    - READ
                    - LIST
                  description: The Cloud Control operation.
                type:
                  type: string
                  description: The CloudFormation resource type.
                typeVersionId:
                  description: For a private type, the version to use in place of the default.
                  type: string
                region:
                  default: us-east-1
                  description: The AWS region.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: region cannot be changed
                  type: string
                  maxLength: 32
                  pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                identifier:
                  description: The values of the type's primary identifier, joined by |.
                  type: string
                document:
                  description: The desired state, the JSON Patch, or what a list must match, as text.
                  type: object
                  properties:
                    json:
                      type: string
                      description: JSON text, with **** in place of each hidden value, such as a NoEcho parameter.
                    secret:
                      description: The Secret that holds the hidden values.
                      type: string
                  required:
                    - json
                after:
                  description: 'LIST: the last identifier of the previous page.'
                  type: string
                limit:
                  description: 'LIST: the most resources to return. The default is 100.'
                  type: integer
                  minimum: 1
                  maximum: 100
                time:
                  description: When the gateway received the call.
                  type: string
                  format: date-time
                cancel:
                  description: Set by CancelResourceRequest.
                  type: boolean
              required:
                - operation
                - type
            status:
              description: The state of the ResourceRequest, as Stackyard last saw it.
              type: object
              properties:
                phase:
                  type: string
                  enum:
                    - PENDING
                    - IN_PROGRESS
                    - SUCCESS
                    - FAILED
                    - CANCEL_COMPLETE
                  description: How far the request is. It is PENDING while hooks run.
                time:
                  type: string
                  description: When `phase` last changed.
                identifier:
                  description: The resource's primary identifier, once it is known.
                  type: string
                errorCode:
                  description: Cloud Control's code for the failure, such as NotFound.
                  type: string
                message:
                  description: Why the request failed.
                  type: string
                hooks:
                  description: How far each hook on the request is.
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        description: The name of the HookResult, which exists once the hook has ended.
                      typeName:
                        type: string
                        description: The hook's name.
                      versionId:
                        type: string
                        description: Its version.
                      failureMode:
                        type: string
                        enum:
                          - FAIL
                          - WARN
                        description: Whether a failure stops the operation.
                      status:
                        type: string
                        enum:
                          - HOOK_IN_PROGRESS
                          - HOOK_COMPLETE_SUCCEEDED
                          - HOOK_COMPLETE_FAILED
                          - HOOK_FAILED
                        description: HOOK_COMPLETE_FAILED is a verdict. HOOK_FAILED means that the hook gave none.
                      reason:
                        description: The hook's message.
                        type: string
                      details:
                        description: What its failed rules say, a line for each.
                        type: string
                    required:
                      - id
                      - typeName
                      - versionId
                      - failureMode
                      - status
                resource:
                  description: The CloudResource whose task carries out the request.
                  type: string
                models:
                  description: What was read, as gzipped JSON in Base64. Hidden values are masked.
                  type: string
                next:
                  description: 'LIST: the value of `spec.after` for the next page. Absent on the last page.'
                  type: string
              required:
                - phase
                - time
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: organizations.stackyard.dev
spec:
  group: stackyard.dev
  scope: Cluster
  names:
    kind: Organization
    plural: organizations
    singular: organization
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: ID
          type: string
          jsonPath: .spec.id
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: An AWS organization, named by its management account's id. Tenants must not be able to write these.
          required:
            - spec
          properties:
            spec:
              description: What the Organization asks for or stores.
              type: object
              properties:
                id:
                  type: string
                  description: The organization's id.
                rootId:
                  type: string
                  description: The id of the organization's root.
                featureSet:
                  type: string
                  enum:
                    - ALL
                    - CONSOLIDATED_BILLING
                  description: Whether it has all features, or only consolidated billing.
                units:
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        description: The id of the unit or the account.
                      name:
                        type: string
                        description: The name of the unit or the account.
                      parentId:
                        type: string
                        description: The id of the root or the unit that contains it.
                    required:
                      - id
                      - name
                      - parentId
                  description: The organizational units.
                accounts:
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        description: The id of the unit or the account.
                      name:
                        type: string
                        description: The name of the unit or the account.
                      parentId:
                        type: string
                        description: The id of the root or the unit that contains it.
                      email:
                        type: string
                        description: The account's email address.
                      joinedMethod:
                        type: string
                        enum:
                          - INVITED
                          - CREATED
                        description: Whether the account was invited or was created in the organization.
                      joinedAt:
                        type: string
                        description: When the account joined.
                      closed:
                        description: The account has been closed.
                        type: boolean
                    required:
                      - id
                      - name
                      - parentId
                      - email
                      - joinedMethod
                      - joinedAt
                  description: The accounts in the organization, including the management account.
                creations:
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        description: The id of the CreateAccount request.
                      name:
                        type: string
                        description: The new account's name.
                      email:
                        type: string
                        description: The new account's email address.
                      roleName:
                        type: string
                        description: The role to make in the new account, for the management account to assume.
                      accountId:
                        type: string
                        description: The id chosen for the new account.
                      state:
                        type: string
                        enum:
                          - IN_PROGRESS
                          - SUCCEEDED
                          - FAILED
                        description: How far the request is.
                      failureReason:
                        description: Why the request failed.
                        type: string
                        enum:
                          - ACCOUNT_LIMIT_EXCEEDED
                          - EMAIL_ALREADY_EXISTS
                          - INTERNAL_FAILURE
                      requestedAt:
                        type: string
                        description: When the request was made.
                      completedAt:
                        description: When the request succeeded or failed.
                        type: string
                    required:
                      - id
                      - name
                      - email
                      - roleName
                      - accountId
                      - state
                      - requestedAt
                  description: Requests for new accounts. The operator makes their namespaces.
                invitations:
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        description: The id of the invitation's handshake.
                      accountId:
                        type: string
                        description: The id of the invited account.
                      state:
                        type: string
                        enum:
                          - OPEN
                          - ACCEPTED
                          - DECLINED
                          - CANCELED
                        description: Whether and how the invitation was answered.
                      requestedAt:
                        type: string
                        description: When the invitation was sent.
                      notes:
                        description: The inviter's message.
                        type: string
                    required:
                      - id
                      - accountId
                      - state
                      - requestedAt
                  description: Invitations to existing accounts.
                policyTypes:
                  type: array
                  items:
                    type: string
                  description: The policy types that are enabled.
                policies:
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        description: The policy's id.
                      type:
                        type: string
                        description: The policy's type, such as SERVICE_CONTROL_POLICY.
                      name:
                        type: string
                        description: The policy's name.
                      description:
                        type: string
                        description: The policy's description.
                      content:
                        type: string
                        description: The policy document, as JSON text.
                    required:
                      - id
                      - type
                      - name
                      - description
                      - content
                  description: The organization's policies. Only service control policies are enforced.
                attachments:
                  type: array
                  items:
                    type: object
                    properties:
                      policyId:
                        type: string
                        description: The policy's id.
                      targetId:
                        type: string
                        description: The id of the root, unit or account that it is attached to.
                    required:
                      - policyId
                      - targetId
                  description: Which policy is attached where.
                resourcePolicy:
                  description: The organization's resource policy. It is stored, not enforced.
                  type: object
                  properties:
                    id:
                      type: string
                      description: The resource policy's id.
                    content:
                      type: string
                      description: The policy document, as JSON text.
                  required:
                    - id
                    - content
                services:
                  type: array
                  items:
                    type: object
                    properties:
                      principal:
                        type: string
                        description: The service principal.
                      since:
                        type: string
                        description: When access was enabled.
                    required:
                      - principal
                      - since
                  description: The AWS services that have trusted access.
                delegations:
                  type: array
                  items:
                    type: object
                    properties:
                      principal:
                        type: string
                        description: The service principal that the account administers.
                      since:
                        type: string
                        description: When the account was registered.
                      accountId:
                        type: string
                        description: The administrator's account id.
                    required:
                      - principal
                      - since
                      - accountId
                  description: The delegated administrators.
                tags:
                  type: array
                  items:
                    type: object
                    properties:
                      resourceId:
                        type: string
                        description: The id of what is tagged, such as a unit, an account or a policy.
                      key:
                        type: string
                        description: The tag's key.
                      value:
                        type: string
                        description: The tag's value.
                    required:
                      - resourceId
                      - key
                      - value
                  description: The tags of everything in the organization.
              required:
                - id
                - rootId
                - featureSet
                - units
                - accounts
                - creations
                - invitations
                - policyTypes
                - policies
                - attachments
                - services
                - delegations
                - tags
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: accountrequests.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: AccountRequest
    plural: accountrequests
    singular: accountrequest
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Account
          type: string
          jsonPath: .status.accountId
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Secret
          type: string
          jsonPath: .status.secretName
        - name: Expires
          type: string
          jsonPath: .status.expiresAt
        - name: Account namespace
          type: string
          jsonPath: .status.namespace
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Makes an account, and a Secret with its key beside the request. Deleting it ends the account.
          required:
            - spec
          properties:
            spec:
              description: What the AccountRequest asks for or stores.
              type: object
              properties:
                accountId:
                  description: Twelve digits that no account has. The default derives from the request's namespace and name.
                  type: string
                  pattern: ^[0-9]{12}$
                ttl:
                  description: How long the account lives, like 30m, 12h or 7d. The install sets the default and the longest.
                  type: string
                  pattern: ^[1-9][0-9]{0,5}[smhd]$
                renewal:
                  description: Any text, such as a build's number. A new value, or a new `ttl`, starts the time to live again.
                  type: string
                  maxLength: 256
              x-kubernetes-validations:
                - rule: >-
                    has(self.accountId) ? has(oldSelf.accountId) && self.accountId == oldSelf.accountId :
                    !has(oldSelf.accountId)
                  message: accountId cannot be changed
            status:
              description: The state of the AccountRequest, as Stackyard last saw it.
              type: object
              properties:
                accountId:
                  description: The account's id.
                  type: string
                namespace:
                  description: The namespace that is the account.
                  type: string
                secretName:
                  description: The Secret beside the request that has the account's key, for envFrom.
                  type: string
                expiresAt:
                  description: When the account and the request are deleted.
                  type: string
                observedGeneration:
                  description: >-
                    The metadata.generation that this status was worked out for, or -1 until the operator has seen the
                    object.
                  type: integer
                conditions:
                  description: The standard conditions, which kubectl wait and GitOps tools read.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: Ready, Reconciling or Stalled.
                      status:
                        type: string
                        enum:
                          - 'True'
                          - 'False'
                        description: Whether the condition holds.
                      reason:
                        type: string
                        description: The cause, as one word in CamelCase.
                      message:
                        type: string
                        description: The cause in full. It may be empty.
                      observedGeneration:
                        type: integer
                        description: The metadata.generation that the condition was worked out for.
                      lastTransitionTime:
                        type: string
                        description: When `status` last changed.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: registrytypes.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: RegistryType
    plural: registrytypes
    singular: registrytype
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Type
          type: string
          jsonPath: .spec.typeName
        - name: Kind
          type: string
          jsonPath: .spec.kind
        - name: Region
          type: string
          jsonPath: .spec.region
        - name: Default
          type: string
          jsonPath: .spec.defaultVersionId
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: 'A private resource type, a module or a hook: its versions and its configuration.'
          required:
            - spec
          properties:
            spec:
              description: What the RegistryType asks for or stores.
              type: object
              properties:
                region:
                  default: us-east-1
                  description: The AWS region.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: region cannot be changed
                  type: string
                  maxLength: 32
                  pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                kind:
                  type: string
                  enum:
                    - RESOURCE
                    - MODULE
                    - HOOK
                  description: The kind of extension.
                typeName:
                  type: string
                  description: The extension's name, such as Acme::Billing::Meter.
                time:
                  type: string
                  description: When it last changed.
                versions:
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        description: Such as 00000001.
                      object:
                        type: string
                        description: The name of its TypeVersion.
                      hookTargets:
                        description: 'For a hook, by action: what it has handlers for.'
                        type: object
                        additionalProperties:
                          type: array
                          items:
                            type: string
                    required:
                      - id
                      - object
                  description: The versions that have not been deregistered, oldest first.
                lastVersion:
                  type: integer
                  description: The highest number that a version has had.
                defaultVersionId:
                  description: The version that new deployments use.
                  type: string
                activation:
                  description: Set if it was activated, and not registered.
                  type: object
                  properties:
                    originalTypeName:
                      type: string
                      description: The name of AWS's hook that this is a copy of.
                    executionRoleArn:
                      description: The role whose credentials the extension works with.
                      type: string
                    logging:
                      description: Where the handlers log.
                      type: object
                      properties:
                        group:
                          type: string
                          description: The log group.
                        roleArn:
                          type: string
                          description: The role with which the handlers write to it.
                      required:
                        - group
                        - roleArn
                    autoUpdate:
                      type: boolean
                      description: As the caller set it.
                    isActive:
                      type: boolean
                      description: False after DeactivateType.
                  required:
                    - originalTypeName
                    - autoUpdate
                    - isActive
                configurations:
                  description: What SetTypeConfiguration has stored.
                  type: array
                  items:
                    type: object
                    properties:
                      alias:
                        type: string
                        description: Its name. The one called default is in effect.
                      revision:
                        type: integer
                        description: Counts how often it has been set.
                      time:
                        type: string
                        description: When it was last set.
                      document:
                        type: object
                        properties:
                          json:
                            type: string
                            description: JSON text, with **** in place of each hidden value, such as a NoEcho parameter.
                          secret:
                            description: The Secret that holds the hidden values.
                            type: string
                        required:
                          - json
                        description: The configuration as text. A resource type's is hidden.
                    required:
                      - alias
                      - revision
                      - time
                      - document
              required:
                - kind
                - typeName
                - time
                - versions
                - lastVersion
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: typeversions.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: TypeVersion
    plural: typeversions
    singular: typeversion
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Type
          type: string
          jsonPath: .spec.typeName
        - name: Version
          type: string
          jsonPath: .spec.versionId
        - name: Progress
          type: string
          jsonPath: .spec.progress
        - name: Failure
          type: string
          jsonPath: .spec.failure
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: One registration of an extension, named by its token, and the version that it made.
          required:
            - spec
          properties:
            spec:
              description: What the TypeVersion asks for or stores.
              type: object
              properties:
                region:
                  default: us-east-1
                  description: The AWS region.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: region cannot be changed
                  type: string
                  maxLength: 32
                  pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                kind:
                  type: string
                  enum:
                    - RESOURCE
                    - MODULE
                    - HOOK
                  description: The kind of extension.
                typeName:
                  type: string
                  description: The extension's name, such as Acme::Billing::Meter.
                package:
                  type: string
                  description: The S3 URL that it was registered from.
                executionRoleArn:
                  description: The role whose credentials the extension works with.
                  type: string
                logging:
                  description: Where the handlers log.
                  type: object
                  properties:
                    group:
                      type: string
                      description: The log group.
                    roleArn:
                      type: string
                      description: The role with which the handlers write to it.
                  required:
                    - group
                    - roleArn
                time:
                  type: string
                  description: When RegisterType was called.
                progress:
                  type: string
                  enum:
                    - IN_PROGRESS
                    - COMPLETE
                    - FAILED
                  description: How far the registration is.
                failure:
                  description: Why the registration failed.
                  type: string
                versionId:
                  description: Such as 00000001.
                  type: string
                schema:
                  description: The package's schema.json, gzipped, in Base64.
                  type: string
                fragment:
                  description: A module's template, gzipped, in Base64.
                  type: string
                program:
                  description: The handlers.
                  type: object
                  properties:
                    runtime:
                      type: string
                      description: Lambda's name for the runtime.
                    handler:
                      type: string
                      description: The entry point.
                    archiveId:
                      type: string
                      description: The SHA-256 of the code, which is kept with the account's functions.
                  required:
                    - runtime
                    - handler
                    - archiveId
                deregisteredAt:
                  description: From then on it is kept only while a resource uses it.
                  type: string
              required:
                - kind
                - typeName
                - package
                - time
                - progress
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: hookresults.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: HookResult
    plural: hookresults
    singular: hookresult
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Hook
          type: string
          jsonPath: .spec.typeName
        - name: Target
          type: string
          jsonPath: .spec.target.logicalId
        - name: Status
          type: string
          jsonPath: .spec.status
        - name: Reason
          type: string
          jsonPath: .spec.reason
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: What a hook said of one stack, change set or resource. It is kept as long as a deleted stack is.
          required:
            - spec
          properties:
            spec:
              description: What the HookResult asks for or stores.
              type: object
              properties:
                typeName:
                  type: string
                  description: The hook's name.
                versionId:
                  type: string
                  description: Its version.
                failureMode:
                  type: string
                  enum:
                    - FAIL
                    - WARN
                  description: Whether a failure stops the operation.
                status:
                  type: string
                  enum:
                    - HOOK_IN_PROGRESS
                    - HOOK_COMPLETE_SUCCEEDED
                    - HOOK_COMPLETE_FAILED
                    - HOOK_FAILED
                  description: HOOK_COMPLETE_FAILED is a verdict. HOOK_FAILED means that the hook gave none.
                reason:
                  description: The hook's message.
                  type: string
                region:
                  default: us-east-1
                  description: The AWS region.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: region cannot be changed
                  type: string
                  maxLength: 32
                  pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                time:
                  type: string
                  description: When the hook was invoked.
                originalTypeName:
                  description: The hook of AWS's that it is a copy of.
                  type: string
                configurationRevision:
                  type: integer
                  description: Which of its configurations was in effect.
                target:
                  type: object
                  properties:
                    operation:
                      type: string
                      enum:
                        - STACK
                        - RESOURCE
                        - CHANGE_SET
                        - CLOUD_CONTROL
                      description: What the hook was invoked for.
                    action:
                      type: string
                      enum:
                        - CREATE
                        - UPDATE
                        - DELETE
                      description: What was about to happen.
                    name:
                      type: string
                      description: The resource's type, or else STACK or CHANGE_SET.
                    logicalId:
                      type: string
                      description: The resource's logical id, or else the name of the stack or of the change set.
                    stackId:
                      description: The stack's ARN.
                      type: string
                    changeSetId:
                      description: The change set's ARN.
                      type: string
                    requestToken:
                      description: The token of the Cloud Control request.
                      type: string
                  required:
                    - operation
                    - action
                    - name
                    - logicalId
                  description: What it judged.
                annotations:
                  description: The outcomes of single rules.
                  type: array
                  items:
                    type: object
                    properties:
                      annotationName:
                        type: string
                        description: The rule's name.
                      status:
                        type: string
                        enum:
                          - PASSED
                          - FAILED
                          - SKIPPED
                        description: Its outcome.
                      statusMessage:
                        description: What it found.
                        type: string
                      remediationMessage:
                        description: What to do about it.
                        type: string
                      remediationLink:
                        description: Where to read more.
                        type: string
                      severityLevel:
                        description: How much it matters.
                        type: string
                        enum:
                          - INFORMATIONAL
                          - LOW
                          - MEDIUM
                          - HIGH
                          - CRITICAL
                    required:
                      - annotationName
                      - status
              required:
                - typeName
                - versionId
                - failureMode
                - status
                - time
                - configurationRevision
                - target
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourcescans.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: ResourceScan
    plural: resourcescans
    singular: resourcescan
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Region
          type: string
          jsonPath: .spec.region
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A list of the resources in a region of the account, whoever made them.
          required:
            - spec
          properties:
            spec:
              description: What the ResourceScan asks for or stores.
              type: object
              properties:
                region:
                  default: us-east-1
                  description: The AWS region.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: region cannot be changed
                  type: string
                  maxLength: 32
                  pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                id:
                  type: string
                  description: The UUID at the end of its ARN.
                number:
                  type: integer
                  description: Counts the region's scans. It is in the object's name, so of two that race only one starts.
                time:
                  type: string
                  description: When it was started.
                token:
                  description: The caller's ClientRequestToken.
                  type: string
                types:
                  description: The types to scan, which may end in *. The default is all.
                  type: array
                  items:
                    type: string
              required:
                - id
                - number
                - time
            status:
              description: The state of the ResourceScan, as Stackyard last saw it.
              type: object
              properties:
                phase:
                  type: string
                  enum:
                    - COMPLETE
                    - FAILED
                  description: How it ended.
                reason:
                  description: Why it failed, or what it left out.
                  type: string
                time:
                  type: string
                  description: When it ended.
                results:
                  type: string
                  description: What it found, as gzipped JSON in Base64.
              required:
                - phase
                - time
                - results
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: generatedtemplates.stackyard.dev
spec:
  group: stackyard.dev
  scope: Namespaced
  names:
    kind: GeneratedTemplate
    plural: generatedtemplates
    singular: generatedtemplate
    categories:
      - stackyard
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Template
          type: string
          jsonPath: .spec.name
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A template that describes existing resources, so that a stack can import them.
          required:
            - spec
          properties:
            spec:
              description: What the GeneratedTemplate asks for or stores.
              type: object
              properties:
                region:
                  default: us-east-1
                  description: The AWS region.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: region cannot be changed
                  type: string
                  maxLength: 32
                  pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                id:
                  type: string
                  description: The UUID at the end of its ARN.
                name:
                  type: string
                  description: Its name in AWS.
                createdAt:
                  type: string
                  description: When it was created.
                updatedAt:
                  description: When it was last updated.
                  type: string
                resources:
                  type: array
                  items:
                    type: object
                    properties:
                      logicalId:
                        type: string
                        description: Its name in the template.
                      type:
                        type: string
                        description: The CloudFormation resource type.
                      identifier:
                        type: object
                        additionalProperties:
                          type: string
                        description: Its primary identifier.
                    required:
                      - logicalId
                      - type
                      - identifier
                  description: The resources to describe.
                stackId:
                  description: The stack to whose template they are added.
                  type: string
                deletionPolicy:
                  type: string
                  enum:
                    - DELETE
                    - RETAIN
                  description: The DeletionPolicy that each gets.
                updateReplacePolicy:
                  type: string
                  enum:
                    - DELETE
                    - RETAIN
                  description: The UpdateReplacePolicy that each gets.
              required:
                - id
                - name
                - createdAt
                - resources
                - deletionPolicy
                - updateReplacePolicy
            status:
              description: The state of the GeneratedTemplate, as Stackyard last saw it.
              type: object
              properties:
                phase:
                  type: string
                  enum:
                    - COMPLETE
                    - FAILED
                  description: How it ended.
                reason:
                  description: Why it failed, or what it left out.
                  type: string
                observedGeneration:
                  type: integer
                  description: The metadata.generation that it was generated for.
                results:
                  type: string
                  description: The template and each resource's outcome, as gzipped JSON in Base64.
              required:
                - phase
                - observedGeneration
                - results
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: termination-protection.stackyard.dev
spec:
  matchConstraints:
    resourceRules:
      - apiGroups:
          - stackyard.dev
        apiVersions:
          - '*'
        operations:
          - DELETE
        resources:
          - stacks
  validations:
    - expression: >-
        !oldObject.spec.?terminationProtection.orValue(false) || has(namespaceObject.metadata.deletionTimestamp) ||
        oldObject.?status.?stackStatus.orValue('') == 'DELETE_COMPLETE'
      messageExpression: >-
        'Stack [' + oldObject.spec.?stackName.orValue(oldObject.metadata.name) + '] cannot be deleted while
        TerminationProtection is enabled'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: termination-protection.stackyard.dev
spec:
  policyName: termination-protection.stackyard.dev
  validationActions:
    - Deny
