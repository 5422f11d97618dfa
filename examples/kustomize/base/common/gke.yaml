apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerCluster
metadata:
  name: main
spec:
  location: europe-west1-b
  initialNodeCount: 1
---
apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerNodePool
metadata:
  name: apps
spec:
  location: europe-west1-b
  clusterRef:
    name: main
  nodeCount: 1
  upgradeSettings:
    maxSurge: 1
    maxUnavailable: 0
