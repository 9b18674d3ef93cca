{{- if .Values.ingress.enabled }}
{{- $host := (urlParse .Values.publicUrl).hostname }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "hookstead.metadata" (list . "ingress") | nindent 2 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - hosts: [{{ $host | quote }}]
      secretName: {{ . }}
  {{- end }}
  rules:
    - host: {{ $host | quote }}
      http:
        paths:
          {{- range $role, $path := dict "ingest" "/in/" "api" "/" }}
          - path: {{ $path }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "hookstead.name" (list $ $role) }}
                port:
                  name: http
          {{- end }}
{{- end }}
