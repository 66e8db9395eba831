apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "widget.name" . }}
spec:
  replicas: {{ .Values.replicas }}
  template:
    spec:
      containers:
      - name: proxy
        image: example.com/proxy
        env:
        - name: QUEUE
          value: not-the-programs
      - name: {{ include "widget.name" . }}
        image: example.com/widget:v1
        args:
        {{- range .Values.settings.groups }}
        - --group={{ .name }}
        {{- end }}
        {{- range $key, $value := .Values.controller.extraArgs }}
        - --{{ $key }}={{ $value }}
        {{- end }}
        env:
          - name: LOG_LEVEL
            value: {{ .Values.logLevel | default "warn" | quote }}
          - name: CLUSTER_NAME
            value: "{{ tpl .Values.settings.clusterName . }}"
          - name: FEATURE_GATES
            value: "Reserved={{ .Values.settings.featureGates.reserved }},Repair={{ .Values.settings.featureGates.repair }}"
        {{- with or .Values.settings.oldQueue .Values.settings.queue }}
          - name: QUEUE
            value: "{{ tpl (toString .) $ }}"
        {{- end }}
        {{- if .Values.settings.isolated }}
          - name: ISOLATED
            value: "{{ .Values.settings.isolated }}"
        {{- end }}
        {{- $interval := .Values.settings.interval }}
        {{- if not $interval }}{{ $interval = "5m" }}{{ end }}
          - name: INTERVAL
            value: {{ $interval | quote }}
        {{- with .Values.settings.workers }}
          - name: WORKERS
            value: "{{ . }}"
        {{- end }}
        {{- with .Values.controller.env }}
          {{- toYaml . | nindent 10 }}
        {{- end }}
        {{- with .Values.controller.envFrom }}
        envFrom:
          {{- toYaml . | nindent 10 }}
        {{- end }}
