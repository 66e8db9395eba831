{{/* The name of the main container. */}}
{{- define "widget.name" -}}
{{ .Chart.Name }}
{{- end }}
