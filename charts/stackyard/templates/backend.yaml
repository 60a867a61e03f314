{{- if eq .Values.backend.type "moto" }}
{{- $selector := include "stackyard.selector" (list . "backend") -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "stackyard.metadata" (list . "backend") | nindent 2 }}
spec:
  # moto keeps its state in memory, so there can never be two.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels:
      {{- $selector | nindent 6 }}
  template:
    metadata:
      labels:
        {{- $selector | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      {{- include "stackyard.pod" . | nindent 6 }}
      containers:
        - name: moto
          {{- include "stackyard.container" . | nindent 10 }}
          command: [tini, --, python, -I, /opt/stackyard/dist/cli/backend/serve_moto.py, $(POD_IP), "5000"]
          env:
            - name: POD_IP
              valueFrom: { fieldRef: { fieldPath: status.podIP } }
          ports:
            - { name: aws, containerPort: 5000 }
          # No liveness probe: a restart would lose more than waiting does.
          startupProbe:
            tcpSocket: { port: aws }
            periodSeconds: 1
            failureThreshold: 180
          readinessProbe:
            tcpSocket: { port: aws }
          resources: {{ toJson .Values.backend.resources }}
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  {{- include "stackyard.metadata" (list . "backend") | nindent 2 }}
spec:
  selector:
    {{- $selector | nindent 4 }}
  ports:
    - { name: aws, port: 5000, targetPort: aws }
{{- end }}
