{{- range $role, $_ := .Values.roles }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "hookstead.metadata" (list $ $role) | nindent 2 }}
spec:
  selector:
    {{- include "hookstead.selector" (list $ $role) | nindent 4 }}
  ports:
    - name: http
      port: 80
      targetPort: http
{{- end }}
