# Written by gkeplan snapshot. Do not edit.
apiVersion: gkeplan.dev/v1
kind: LiveSnapshot
metadata:
  name: gkeplan-live
  annotations:
    config.kubernetes.io/local-config: "true"
clusters:
  projects/acme/locations/europe-west1/clusters/main:
    cluster:
      currentMasterVersion: 1.34.4-gke.1130000
      initialNodeCount: 1
      location: europe-west1
      locations:
      - europe-west1-b
      - europe-west1-c
      masterAuth:
        clientCertificate: (sensitive)
        clientCertificateConfig:
          issueClientCertificate: true
      name: main
      nodePools:
      - autoscaling:
          enabled: true
          maxNodeCount: 9
          minNodeCount: 1
        config:
          imageType: COS_CONTAINERD
          machineType: e2-standard-4
          metadata:
            agent-token: (sensitive 7187)
            disable-legacy-endpoints: "true"
        initialNodeCount: 1
        instanceGroupUrls:
        - https://www.googleapis.com/compute/v1/projects/acme/zones/europe-west1-b/instanceGroupManagers/gke-main-apps
        - https://www.googleapis.com/compute/v1/projects/acme/zones/europe-west1-c/instanceGroupManagers/gke-main-apps
        locations:
        - europe-west1-b
        - europe-west1-c
        name: apps
        version: 1.34.4-gke.1130000
      - name: by-hand
        version: 1.32.9-gke.1000
      releaseChannel:
        channel: STABLE
      resourceLabels:
        managed-by-cnrm: "true"
      selfLink: https://container.googleapis.com/v1beta1/projects/acme/locations/europe-west1/clusters/main
      shieldedNodes:
        enabled: true
      status: RUNNING
    operations:
    - name: operation-1
      operationType: UPGRADE_NODES
      startTime: "2026-12-01T08:40:00Z"
      targetLink: https://container.googleapis.com/v1beta1/projects/1234/locations/europe-west1/clusters/main/nodePools/by-hand
    sizes:
      projects/acme/zones/europe-west1-b/instanceGroupManagers/gke-main-apps: 4
      projects/acme/zones/europe-west1-c/instanceGroupManagers/gke-main-apps: 3
serverConfigs:
  projects/acme/locations/europe-west1:
    channels:
    - channel: STABLE
      validVersions:
      - 1.34.4-gke.1130000
    - channel: RAPID
      validVersions:
      - 1.35.2-gke.1485000
takenAt: "2026-12-01T09:00:00Z"
