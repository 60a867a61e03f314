{{- /*
Bind these in an account's namespace, with a RoleBinding. Neither can write what the operator and the gateway take on
trust: any status, CloudResources, Exports, ledgers, Templates, Buckets, Secrets, pods, or the namespace's labels.
*/}}
{{- range $role := list "viewer" "editor" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "stackyard.clusterMetadata" (list $ $role) | nindent 2 }}
rules:
  - apiGroups: [stackyard.dev]
    resources: [stacks, changesets, faults, cloudresources, exports, templates, stackledgers, eventchunks, buckets]
    verbs: [get, list, watch]
  - apiGroups: [stackyard.dev]
    resources: [stacksets, stacksetledgers, stackrefactors, driftdetections, resourcerequests]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [get, list, watch]
  {{- if eq $role "editor" }}
  - apiGroups: [stackyard.dev]
    resources: [stacks, changesets, stacksets, stackrefactors, driftdetections, faults]
    verbs: [create, update, patch, delete]
  {{- end }}
{{- end }}
