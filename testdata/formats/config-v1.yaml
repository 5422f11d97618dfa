apiVersion: gkeplan.dev/v1
kind: Config
metadata:
  name: gkeplan
  annotations:
    config.kubernetes.io/local-config: "true"
applyMode: server-side
kccVersion: 1.150
project: acme-dev
namespace: platform
ruleSets: [security, reliability]
severities:
  public-nodes: error
  no-boot-disk-key: off
exclude: [vendor, "**/testdata"]
units:
- path: envs/*
- path: envs/prod
  applyMode: client-side
  kccVersion: "1.140"
  project: acme-prod
  namespace: prod
allowDelete: [ContainerNodePool/prod/old]
policies:
- name: no-recreation
  match: resource.unit.contains('prod')
  require: calls.all(call, call.impact.kind != 'nodes-recreated')
  severity: warning
  message: this recreates nodes
  remedy: Add a new pool.
base: origin/main
path: clusters
failOn: warning
writePlan: yes
