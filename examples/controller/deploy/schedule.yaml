apiVersion: snapshotter.example.com/v1
kind: SnapshotSchedule
metadata:
  name: databases
spec:
  volumeTag: backup
