package rules

// The parts of the rules' examples. They are constants, so that the catalogue is static data and
// costs nothing at start-up. Each manifest ends inside its spec, ready for more fields.
const (
	clusterHeader = `apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerCluster
metadata:
  name: main
  annotations: {cnrm.cloud.google.com/project-id: acme}
spec:
`
	poolHeader = `apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerNodePool
metadata:
  name: apps
  annotations: {cnrm.cloud.google.com/project-id: acme}
spec:
`
	cluster   = clusterHeader + "  location: europe-west1\n  initialNodeCount: 1\n"
	autopilot = clusterHeader + "  location: europe-west1\n  enableAutopilot: true\n"
	pool      = poolHeader + "  location: europe-west1\n  clusterRef: {name: main}\n  initialNodeCount: 1\n"
	// next separates two manifests.
	next = "---\n"
)
