{{- /*
Bind the viewer or the editor in an account's namespace, with a RoleBinding. Neither can write what the operator and the
gateway take on trust: any status, CloudResources, Exports, ledgers, Templates, Buckets, Secrets, pods, or the
namespace's labels.

Kubernetes' own `edit` and `admin` take in the editor. Its `view` hides Secrets, so it takes in a viewer without
Templates, which hold the defaults of NoEcho parameters.
*/}}
{{- range $role := list "aggregate-to-view" "viewer" "editor" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "stackyard.clusterMetadata" (list $ $role) | nindent 2 }}
    {{- if eq $role "aggregate-to-view" }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    {{- else if eq $role "editor" }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    {{- end }}
rules:
  - apiGroups: [stackyard.dev]
    resources: [stacks, changesets, faults, cloudresources, exports, stackledgers, eventchunks, buckets]
    verbs: [get, list, watch]
  - apiGroups: [stackyard.dev]
    resources: [stacksets, stacksetledgers, stackrefactors, driftdetections, resourcerequests, accountrequests]
    verbs: [get, list, watch]
  - apiGroups: [stackyard.dev]
    resources: [registrytypes, hookresults, resourcescans]
    verbs: [get, list, watch]
  {{- if ne $role "aggregate-to-view" }}
  - apiGroups: [stackyard.dev]
    resources: [templates, typeversions, generatedtemplates]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [get, list, watch]
  {{- end }}
  {{- if eq $role "editor" }}
  - apiGroups: [stackyard.dev]
    resources: [stacks, changesets, stacksets, stackrefactors, driftdetections, faults]
    verbs: [create, update, patch, delete]
  {{- end }}
{{- end }}
