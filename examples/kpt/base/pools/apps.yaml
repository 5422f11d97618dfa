apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerNodePool
metadata:
  name: apps
  namespace: acme-prod
spec:
  location: europe-west1-b
  clusterRef:
    name: main
  nodeCount: 2
