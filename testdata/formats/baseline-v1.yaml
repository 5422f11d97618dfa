# Written by gkeplan snapshot. Do not edit.
apiVersion: gkeplan.dev/v1
kind: Baseline
metadata:
  name: gkeplan-baseline
  annotations:
    config.kubernetes.io/local-config: "true"
base: base
files:
  cluster.yaml:
  - apiVersion: container.cnrm.cloud.google.com/v1beta1
    kind: ContainerCluster
    metadata:
      name: main
      namespace: acme-prod
    spec:
      description: europe-west1-b
      initialNodeCount: 1
      location: europe-west1-b
      masterAuth:
        password:
          value: (sensitive 3624)
        username: admin
  pools/apps.yaml:
  - apiVersion: container.cnrm.cloud.google.com/v1beta1
    kind: ContainerNodePool
    metadata:
      name: apps
      namespace: acme-prod
    spec:
      clusterRef:
        name: main
      location: europe-west1-b
      nodeCount: 2
