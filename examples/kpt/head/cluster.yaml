apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerCluster
metadata:
  name: main
  namespace: acme-prod
spec:
  location: europe-west1-b
  initialNodeCount: 1
