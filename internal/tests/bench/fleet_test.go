//go:build unix

// Package bench times gkeplan against its peers and against itself, as whole processes. Run it with make bench.
package bench

import (
	"fmt"
	"maps"
	"path"
	"strings"
)

const header = `apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: %s
metadata:
  name: %s
  namespace: team-%[3]d
  labels:
    env: prod
  annotations:
    cnrm.cloud.google.com/project-id: acme-%[3]d
    cnrm.cloud.google.com/deletion-policy: abandon
`

const clusterBody = `    cnrm.cloud.google.com/remove-default-node-pool: "true"
spec:
  location: %[1]s
  initialNodeCount: 1
  networkingMode: VPC_NATIVE
  datapathProvider: ADVANCED_DATAPATH
  networkRef:
    external: projects/acme-net/global/networks/%[2]s
  subnetworkRef:
    external: projects/acme-net/regions/%[1]s/subnetworks/%[2]s
  ipAllocationPolicy:
    clusterSecondaryRangeName: pods
    servicesSecondaryRangeName: services
  privateClusterConfig:
    enablePrivateNodes: true
    enablePrivateEndpoint: false
    masterIpv4CidrBlock: 172.16.%[4]d.0/28
  masterAuthorizedNetworksConfig:
    cidrBlocks:
    - cidrBlock: 198.51.100.%[4]d/32
      displayName: office
  releaseChannel:
    channel: REGULAR
  workloadIdentityConfig:
    workloadPool: acme-%[3]d.svc.id.goog
  addonsConfig:
    dnsCacheConfig:
      enabled: true
  maintenancePolicy:
    dailyMaintenanceWindow:
      startTime: "0%[5]d:00"
  loggingConfig:
    enableComponents: [SYSTEM_COMPONENTS, WORKLOADS]
`

const poolBody = `spec:
  location: %[1]s
  clusterRef:
    name: %[2]s
  initialNodeCount: 1
  autoscaling:
    minNodeCount: 1
    maxNodeCount: %[4]d
  management:
    autoRepair: true
    autoUpgrade: true
  upgradeSettings:
    maxSurge: 1
    maxUnavailable: 0
  nodeConfig:
    machineType: n2-standard-%[5]d
    diskSizeGb: %[6]d
    diskType: pd-balanced
    serviceAccountRef:
      external: nodes@acme-%[3]d.iam.gserviceaccount.com
    oauthScopes:
    - https://www.googleapis.com/auth/cloud-platform
    labels:
      pool: %[7]s
    shieldedInstanceConfig:
      enableSecureBoot: true
      enableIntegrityMonitoring: true
    workloadMetadataConfig:
      mode: GKE_METADATA
`

const poolsPerCluster = 5

// fleet is a monorepo in which each cluster has a folder, with a file for it and for each pool. The first few
// pools have a higher ceiling.
func fleet(clusters, editedPools int) files {
	all := files{}
	for number := range clusters {
		name, team := fmt.Sprintf("c%05d", number), number/20
		region := []string{"europe-west1", "us-central1", "asia-east1"}[number%3]
		folder := fmt.Sprintf("team-%d/%s/", team, name)
		all[folder+"cluster.yaml"] = fmt.Sprintf(header, "ContainerCluster", name, team) +
			fmt.Sprintf(clusterBody, region, name, team, number%250, number%6)
		for i := range poolsPerCluster {
			pool, serial := fmt.Sprintf("%s-p%d", name, i), number*poolsPerCluster+i
			ceiling := 3 + serial%27
			if serial < editedPools {
				ceiling++
			}
			all[fmt.Sprintf("%spool-%d.yaml", folder, i)] = fmt.Sprintf(header, "ContainerNodePool", pool, team) +
				fmt.Sprintf(poolBody, region, name, team, ceiling, 4<<(serial%3), 50+serial%450, pool)
		}
	}
	return all
}

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: %[1]s
  namespace: apps
  labels:
    app: %[1]s
spec:
  replicas: 3
  selector:
    matchLabels:
      app: %[1]s
  template:
    metadata:
      labels:
        app: %[1]s
    spec:
      serviceAccountName: %[1]s
      nodeSelector:
        pool: %[2]s
      containers:
      - name: app
        image: example.com/%[1]s:1.0
        ports:
        - containerPort: 8080
        env:
        - name: LOG_LEVEL
          value: info
        resources:
          requests:
            cpu: 500m
            memory: 1Gi
        readinessProbe:
          httpGet:
            path: /ready
            port: 8080
`

const workloadsPerCluster = 20

// withWorkloads gives each cluster of a fleet its Deployments, each in a file of its own.
func withWorkloads(fleet files) files {
	all := maps.Clone(fleet)
	for name := range fleet {
		folder, isCluster := strings.CutSuffix(name, "/cluster.yaml")
		for i := 0; isCluster && i < workloadsPerCluster; i++ {
			app, pool := fmt.Sprint("app-", i), fmt.Sprintf("%s-p%d", path.Base(folder), i%poolsPerCluster)
			all[folder+"/apps/"+app+".yaml"] = fmt.Sprintf(deployment, app, pool)
		}
	}
	return all
}

func largeJSON() string {
	const panel = `{"title": "Requests", "type": "graph", "targets": [{"expr": "sum(rate(requests_total[5m]))"}]}`
	return `{"panels": [` + strings.Repeat(panel+",\n", 6_000_000/len(panel)) + panel + "]}\n"
}
