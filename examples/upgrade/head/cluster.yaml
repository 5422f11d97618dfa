apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerCluster
metadata:
  name: main
  namespace: platform
  annotations:
    cnrm.cloud.google.com/project-id: acme-prod
    cnrm.cloud.google.com/remove-default-node-pool: "true"
spec:
  location: europe-west1
  initialNodeCount: 1
  nodeLocations: [europe-west1-b, europe-west1-c, europe-west1-d]
