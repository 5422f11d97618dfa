apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerNodePool
metadata:
  name: web
  namespace: platform
  annotations:
    cnrm.cloud.google.com/project-id: acme-prod
spec:
  location: europe-west1
  clusterRef:
    name: main
  nodeCount: 1
  nodeConfig:
    machineType: e2-standard-4
