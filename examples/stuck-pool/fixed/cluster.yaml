apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerCluster
metadata:
  name: main
  namespace: platform
  annotations:
    cnrm.cloud.google.com/project-id: acme-prod
spec:
  location: europe-west1
  initialNodeCount: 1
