apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerCluster
metadata:
  name: main
  namespace: platform
  annotations:
    cnrm.cloud.google.com/project-id: acme
    cnrm.cloud.google.com/remove-default-node-pool: "true"
spec:
  location: europe-west1
  initialNodeCount: 1
  minMasterVersion: "1.33"
  releaseChannel: {channel: STABLE}
  masterAuth:
    clientCertificateConfig: {issueClientCertificate: true}
---
apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerNodePool
metadata:
  name: apps
  namespace: platform
  annotations:
    cnrm.cloud.google.com/project-id: acme
spec:
  location: europe-west1
  clusterRef: {name: main}
  initialNodeCount: 1
  autoscaling: {minNodeCount: 1, maxNodeCount: 9}
  nodeConfig:
    machineType: e2-standard-4
    imageType: COS_CONTAINERD
    metadata:
      disable-legacy-endpoints: "true"
      agent-token: SECRET-of-the-agent
