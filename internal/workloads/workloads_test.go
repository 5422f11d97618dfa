package workloads

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/gkeplan/gkeplan/internal/gke/machine"
)

func TestAllocatableTakesTheSmallerReservation(t *testing.T) {
	for _, each := range []struct {
		machine, cpu, memory string
		maxPods              int
	}{
		{"e2-standard-2", "1930m", "6249Mi", 110},
		{"e2-standard-4", "3920m", "14134Mi", 110},
		{"e2-standard-4", "3920m", "15304Mi", 32},
		{"e2-medium", "1", "2972Mi", 110},
	} {
		kind, _ := machine.Parse(each.machine)
		shape, _ := machine.ShapeOf(each.machine)
		got := allocatable(kind, shape, each.maxPods)
		if got.Cpu().String() != each.cpu || got.Memory().String() != each.memory {
			t.Errorf("%+v: got %s and %s", each, got.Cpu(), got.Memory())
		}
	}
}

func TestRemovalsAgreeWithKubernetes(t *testing.T) {
	compared := 0
	for _, r := range removals {
		for kind := range strings.FieldsSeq(r.kinds) {
			object, _ := scheme.Scheme.New(schema.FromAPIVersionAndKind(r.apiVersion, kind))
			marked, isMarked := object.(interface{ APILifecycleRemoved() (int, int) })
			if !isMarked || kind == "Ingress" {
				continue
			}
			compared++
			if _, minor := marked.APILifecycleRemoved(); minor != r.minor {
				t.Errorf("%s %s: Kubernetes says 1.%d, and the table 1.%d", r.apiVersion, kind, minor, r.minor)
			}
		}
	}
	if compared < 15 {
		t.Errorf("only %d kinds were compared", compared)
	}
}

func TestMarkFindsAKindHoweverItIsWritten(t *testing.T) {
	for form, want := range map[string]bool{
		"kind: %s\n": true, `{"kind":"%s"}`: true, "kind:\t'%s'": true, "kind:\n  %s": true, "kind: %s": true,
		"kind: %sConfig\n": false, "name: %s\n": false,
	} {
		if text := fmt.Sprintf(form, "Deployment"); Mark.Marker([]byte(text)) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
