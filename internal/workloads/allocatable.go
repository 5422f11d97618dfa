package workloads

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/machine"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// band reserves a share of the next so many cores or GiB.
type band struct{ size, share float64 }

// What GKE reserves on a node: https://docs.cloud.google.com/kubernetes-engine/docs/concepts/plan-node-sizes
var (
	cpuBands    = []band{{1, 0.06}, {1, 0.01}, {2, 0.005}, {math.Inf(1), 0.0025}}
	memoryBands = []band{{4, 0.25}, {4, 0.2}, {8, 0.1}, {112, 0.06}, {math.Inf(1), 0.02}}
)

const (
	sharedCoreCPUs = 2
	evictionMiB    = 100
	// A pool that is created on 1.37 or later reserves at most this much.
	mostCPUs      = 1
	mostBaseMiB   = 500
	mostMiBPerPod = 15

	defaultMaxPods = 110
	fewestMaxPods  = 8
)

// allocatable errs high: Git rarely tells on which version a pool was created, so it takes the smaller reservation.
func allocatable(kind machine.Type, shape machine.Shape, maxPods int) corev1.ResourceList {
	cpus := shape.VCPUs - min(reserved(shape.VCPUs, cpuBands), mostCPUs)
	if kind.SharedCore() {
		cpus = sharedCoreCPUs - mostCPUs
	}
	reservedMiB := min(reserved(shape.MemoryGiB, memoryBands)*1024, float64(mostBaseMiB+mostMiBPerPod*maxPods))
	memoryMiB := math.Round(shape.MemoryGiB*1024 - reservedMiB - evictionMiB)
	return corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(int64(math.Round(cpus*1000)), resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(int64(memoryMiB)<<20, resource.BinarySI),
	}
}

func reserved(amount float64, bands []band) float64 {
	total := 0.0
	for _, b := range bands {
		part := min(amount, b.size)
		total, amount = total+part*b.share, amount-part
	}
	return total
}

func maxPodsOf(pool *gke.Pool) int {
	written := jsontree.Get(pool.Object, "maxPodsConstraint.maxPodsPerNode")
	if written == nil {
		return defaultMaxPods
	}
	return max(jsontree.Int(written, ""), fewestMaxPods)
}

func whole(count float64) resource.Quantity {
	return *resource.NewQuantity(int64(math.Ceil(count)), resource.DecimalSI)
}
