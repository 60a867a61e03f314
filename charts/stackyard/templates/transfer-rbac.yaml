{{- /* What the gateway needs to save and load a requested account for its requester. A limited install has none. */}}
{{- if not .Values.namespaces }}
{{- $name := include "stackyard.name" . -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "stackyard.clusterMetadata" (list . "transfers") | nindent 2 }}
rules:
  # To hold the account still.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [update]
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [stackyard.dev]
    resources: [stacks, changesets, cloudresources, exports, templates, stackledgers, eventchunks, buckets, faults]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [stackyard.dev]
    resources: [stacksets, stacksetledgers, stackrefactors, driftdetections, resourcerequests]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [stackyard.dev]
    resources: [registrytypes, typeversions, hookresults, resourcescans, generatedtemplates]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [stackyard.dev]
    resources: [resourcescans/status, generatedtemplates/status]
    verbs: [update]
  - apiGroups: [stackyard.dev]
    resources: [stacks/status, changesets/status, cloudresources/status, faults/status]
    verbs: [update]
  - apiGroups: [stackyard.dev]
    resources: [stacksets/status, driftdetections/status, stackrefactors/status, resourcerequests/status]
    verbs: [update]
  {{- if .Values.workloads.enabled }}
  # To remove the workloads that a saved account does not have.
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [deletecollection]
  - apiGroups: [""]
    resources: [persistentvolumeclaims, secrets, services]
    verbs: [deletecollection]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "stackyard.clusterMetadata" (list . "transfers") | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-transfers }
{{ include "stackyard.subjects" (list . "gateway") }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  {{- include "stackyard.clusterMetadata" (list . "transfers") | nindent 2 }}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [namespaces]
  matchConditions:
    - name: gateway
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ $name }}-gateway'
  variables:
    - name: before
      expression: dyn(oldObject).metadata
    - name: after
      expression: dyn(object).metadata
    - name: old
      expression: variables.before.?annotations.orValue({})
    - name: new
      expression: variables.after.?annotations.orValue({})
  validations:
    - message: The gateway changes nothing of a namespace but the hold on a requested account
      reason: Forbidden
      expression: >-
        'stackyard.dev/request' in variables.old &&
        variables.after.?labels == variables.before.?labels &&
        variables.after.?ownerReferences == variables.before.?ownerReferences &&
        variables.after.?finalizers == variables.before.?finalizers &&
        [variables.old, variables.new].all(annotations, annotations.all(key,
        key == 'stackyard.dev/hold' || variables.old[?key] == variables.new[?key]))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  {{- include "stackyard.clusterMetadata" (list . "transfers") | nindent 2 }}
spec:
  policyName: {{ $name }}-transfers
  validationActions: [Deny]
{{- end }}
