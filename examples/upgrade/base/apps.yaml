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
  initialNodeCount: 1
  autoscaling:
    minNodeCount: 1
    maxNodeCount: 5
    locationPolicy: BALANCED
  nodeConfig:
    machineType: e2-standard-4
    imageType: COS_CONTAINERD
    tags: [web]
