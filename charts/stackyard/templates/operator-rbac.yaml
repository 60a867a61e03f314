{{ include "stackyard.identity" (list . "operator" "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "stackyard.clusterMetadata" (list . "operator") | nindent 2 }}
rules:
  - apiGroups: [stackyard.dev]
    resources: [accounts, stacks, changesets, cloudresources, exports]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [stackyard.dev]
    resources: [stacks/status, changesets/status, cloudresources/status, faults/status]
    verbs: [update]
  - apiGroups: [stackyard.dev]
    resources: [faults]
    verbs: [get, list, watch]
  - apiGroups: [stackyard.dev]
    resources: [stackledgers]
    verbs: [get, list, create, update, delete]
  - apiGroups: [stackyard.dev]
    resources: [eventchunks]
    verbs: [get, create, deletecollection]
  - apiGroups: [stackyard.dev]
    resources: [templates]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [stackyard.dev]
    resources: [buckets]
    verbs: [list]
  # To label one with its account's id, and to remove an account whose time is up.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch, update, delete]
  # Hidden values, and spec.writeOutputsTo.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, create, update, delete]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, create, update, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  {{- if .Values.workloads.enabled }}
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [get, list, create, update, patch, delete]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, create, delete]
  - apiGroups: [""]
    resources: [secrets, services]
    verbs: [get, create, patch, delete]
  # To say why a workload is not ready.
  - apiGroups: [""]
    resources: [events, pods]
    verbs: [list]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [create]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    resourceNames: [stackyard-workloads]
    verbs: [get, patch, delete]
  {{- end }}
