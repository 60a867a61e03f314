{{ include "stackyard.identity" (list . "operator" "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "stackyard.clusterMetadata" (list . "operator") | nindent 2 }}
rules:
  # To label and annotate namespaces, to create accounts for organizations and stack sets, and to delete expired ones.
  - apiGroups: [""]
    resources: [namespaces]
    {{- if .Values.namespaces }}
    resourceNames: {{ toJson .Values.namespaces }}
    verbs: [get, list, watch, update]
    {{- else }}
    verbs: [get, list, watch, create, update, delete]
    {{- end }}
  - apiGroups: [stackyard.dev]
    resources: [accounts]
    verbs: [get, list, watch, create, update{{ if not .Values.namespaces }}, patch, delete{{ end }}]
  - apiGroups: [stackyard.dev]
    resources: [organizations]
    verbs: [get, list, watch, update, patch]
  {{- include "stackyard.namespacedRules" (list . "operator" "") }}
  - apiGroups: [stackyard.dev]
    resources: [stacks, changesets, cloudresources, exports, stacksets, driftdetections]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [stackyard.dev]
    resources: [stackledgers, stacksetledgers, templates]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [stackyard.dev]
    resources: [stackrefactors, resourcerequests]
    verbs: [get, list, watch, update, patch, delete]
  - apiGroups: [stackyard.dev]
    resources: [registrytypes, typeversions]
    verbs: [get, list, watch, delete]
  - apiGroups: [stackyard.dev]
    resources: [hookresults]
    verbs: [get, list, create, delete]
  - apiGroups: [stackyard.dev]
    resources: [faults, buckets, resourcescans, generatedtemplates]
    verbs: [get, list, watch, update, patch]
  - apiGroups: [stackyard.dev]
    resources: [eventchunks]
    verbs: [get, list, watch, create, update, patch, deletecollection]
  - apiGroups: [stackyard.dev]
    resources: [stacksets/status, driftdetections/status, stackrefactors/status, resourcerequests/status]
    verbs: [update]
  - apiGroups: [stackyard.dev]
    resources: [resourcescans/status, generatedtemplates/status]
    verbs: [update]
  - apiGroups: [stackyard.dev]
    resources: [stacks/status, changesets/status, cloudresources/status, faults/status]
    verbs: [update]
  # Hidden values, the signing key, and what a Stack reads its inputs from and writes its outputs to.
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  {{- if .Values.workloads.enabled }}
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [secrets, services]
    verbs: [get, list, watch, create, patch, delete]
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
    verbs: [get, list, watch, patch, delete]
  {{- end }}
