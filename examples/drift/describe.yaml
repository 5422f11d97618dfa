# A made-up cluster, in the form that gcloud container clusters describe prints.
currentMasterVersion: 1.34.4-gke.1130000
initialNodeCount: 1
location: europe-west1
loggingConfig:
  componentConfig:
    enableComponents:
    - SYSTEM_COMPONENTS
    - WORKLOADS
name: main
releaseChannel:
  channel: REGULAR
resourceLabels:
  managed-by-cnrm: 'true'
selfLink: https://container.googleapis.com/v1/projects/acme-prod/locations/europe-west1/clusters/main
shieldedNodes:
  enabled: true
status: RUNNING
