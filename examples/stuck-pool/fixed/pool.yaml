apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerNodePool
metadata:
  name: apps
  namespace: platform
  annotations:
    cnrm.cloud.google.com/project-id: acme-prod
    cnrm.cloud.google.com/state-into-spec: absent
spec:
  location: europe-west1
  clusterRef:
    name: main
  nodeCount: 2
