package krm

import (
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/tree/source"
)

func TestARunStopsAtItsLimits(t *testing.T) {
	const pool = "apiVersion: container.cnrm.cloud.google.com/v1beta1\nkind: ContainerNodePool\nmetadata: {name: apps}\n"
	for want, spend := range map[string]func(*Budget){
		"limit of 250000 objects":  func(b *Budget) { b.objects.Store(maxObjects) },
		"limit of 10000000 values": func(b *Budget) { b.values.Store(maxValues) },
	} {
		files := NewFiles(source.Memory(nil, map[string][]byte{"a.yaml": []byte(pool), "b.yaml": []byte(pool)}), NewInterests([]*Interest{{Kind: "*", Role: GKE}}), NewBudget(t.Context()))
		spend(files.Budget)
		if err := files.Stopped(); err != nil {
			t.Errorf("at the limit: %v", err)
		}
		first, _ := files.AtHead("a.yaml").Objects()
		second, _ := files.AtHead("b.yaml").Objects()
		if err := files.Stopped(); err == nil || !strings.Contains(err.Error(), want) || len(first) != 1 || len(second) > 0 {
			t.Errorf("got %v, want %s and no more parsing", err, want)
		}
	}
}
