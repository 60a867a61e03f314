{{ include "stackyard.identity" (list . "gateway" "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "stackyard.clusterMetadata" (list . "gateway") | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [namespaces]
    {{- if .Values.namespaces }}
    # The uid of kube-system identifies the cluster.
    resourceNames: {{ append .Values.namespaces "kube-system" | uniq | toJson }}
    verbs: [get, list, watch]
    {{- else }}
    # In open mode, an account's first write makes its namespace.
    verbs: [get, list, watch{{ if eq .Values.auth.mode "open" }}, create{{ end }}]
    {{- end }}
  - apiGroups: [stackyard.dev]
    resources: [accounts]
    # After a switch to sigv4, the gateway may start before any operator has given open mode's accounts their objects.
    verbs: [get, list, watch{{ if eq .Values.auth.mode "sigv4" }}, create{{ end }}]
  - apiGroups: [stackyard.dev]
    resources: [organizations]
    verbs: [get, list, watch, create, update, delete]
  {{- include "stackyard.namespacedRules" (list . "gateway" "") }}
  - apiGroups: [stackyard.dev]
    resources: [stacks, stackrefactors, registrytypes, typeversions]
    verbs: [get, list, watch, create, update]
  - apiGroups: [stackyard.dev]
    resources: [changesets, resourcescans]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [stackyard.dev]
    resources: [stacksets, resourcerequests, generatedtemplates]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [stackyard.dev]
    resources: [driftdetections]
    verbs: [get, list, watch, create]
  - apiGroups: [stackyard.dev]
    resources: [changesets/status, cloudresources/status]
    verbs: [update]
  - apiGroups: [stackyard.dev]
    resources: [cloudresources, exports, stackledgers, stacksetledgers, eventchunks, hookresults]
    verbs: [get, list]
  # To index the host names of APIs and sites, and to delete snapshots and backups through their services' APIs.
  - apiGroups: [stackyard.dev]
    resources: [cloudresources]
    verbs: [watch, delete]
  # To report how many tasks an ECS service runs.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get]
  - apiGroups: [stackyard.dev]
    resources: [templates]
    verbs: [get, create, patch]
  - apiGroups: [stackyard.dev]
    resources: [buckets]
    verbs: [get, list, watch, create, update, delete]
  # Access keys, hidden values, and the built-in services' records and jobs.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, update, delete]
  # To report an account's damaged data.
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # Function runners.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, create, delete]
  # What a function prints in an image that is not Stackyard's.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [create]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    resourceNames: [stackyard-runner]
    verbs: [get, patch, delete]
