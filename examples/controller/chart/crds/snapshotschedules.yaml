apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: snapshotschedules.snapshotter.example.com
spec:
  group: snapshotter.example.com
  scope: Cluster
  names:
    kind: SnapshotSchedule
    plural: snapshotschedules
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [volumeTag]
              properties:
                volumeTag:
                  type: string
                  minLength: 1
                shareWith:
                  type: array
                  items:
                    type: string
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
