apiVersion: gkeplan.dev/v1
kind: Plan
metadata:
  name: gkeplan-plan
  annotations:
    config.kubernetes.io/local-config: "true"
plan:
  base: base (snapshot)
  checked: 2
  findings: []
  formatVersion: 1
  incomplete: []
  resources:
  - action: update
    calls:
    - body:
        nodeCount: 4
      cause: change
      impact:
        kind: none
        summary: no disruption
      method: POST
      path: /v1beta1/projects/acme-prod/locations/europe-west1-b/clusters/main/nodePools/apps:setSize
      rpc: SetNodePoolSize
    capacity:
      after:
        max: 4
        min: 4
        zones: 1
      before:
        max: 2
        min: 2
        zones: 1
    changes:
    - after: 4
      before: 2
      call: 1
      field: spec.nodeCount
      file: pools/apps.yaml
    file: pools/apps.yaml
    id: ContainerNodePool/acme-prod/apps
    outcome: ok
    prior: model
    repeats: []
    unit: .
