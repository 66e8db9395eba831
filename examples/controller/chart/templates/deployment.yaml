apiVersion: apps/v1
kind: Deployment
metadata:
  name: snapshotter
spec:
  selector:
    matchLabels:
      app: snapshotter
  template:
    metadata:
      labels:
        app: snapshotter
    spec:
      serviceAccountName: {{ .Values.serviceAccountName }}
      containers:
        - name: snapshotter
          image: {{ .Values.image }}
          args:
            - --retention={{ .Values.settings.retention }}
            - --archive={{ .Values.settings.archive }}
          env:
            - name: CLUSTER_NAME
              value: {{ .Values.settings.clusterName | quote }}
            {{- with .Values.settings.notifyTopic }}
            - name: NOTIFY_TOPIC
              value: {{ . | quote }}
            {{- end }}
