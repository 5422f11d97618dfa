apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerNodePool
metadata:
  name: apps
  namespace: platform
  annotations:
    cnrm.cloud.google.com/project-id: acme-prod
spec:
  location: europe-west1
  clusterRef:
    name: main
  autoscaling:
    minNodeCount: 3
    maxNodeCount: 20
