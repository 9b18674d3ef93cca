{{/* Each takes a list of the root context and a role. */}}

{{- define "hookstead.name" -}}
{{ (first .).Release.Name | trunc 53 | trimSuffix "-" }}-{{ last . }}
{{- end }}

{{- define "hookstead.selector" -}}
app.kubernetes.io/name: {{ (first .).Chart.Name }}
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "hookstead.metadata" -}}
name: {{ include "hookstead.name" . }}
labels:
  {{- include "hookstead.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}
