package input

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/unit"

	"github.com/google/go-cmp/cmp"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

const (
	cluster = `apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerCluster
metadata:
  name: main
spec:
  location: europe-west1
`
	pool = `apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerNodePool
metadata:
  name: apps
spec:
  location: europe-west1
  nodeCount: 1
`
	namespace    = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: team\n"
	configHeader = "apiVersion: gkeplan.dev/v1\nkind: Config\n"
)

var biggerPool = strings.Replace(pool, "nodeCount: 1", "nodeCount: 2", 1)

type texts map[string]string

func (files texts) with(pairs ...string) texts {
	changed := texts{}
	for name, text := range files {
		changed[name] = text
	}
	for pair := range slices.Chunk(pairs, 2) {
		if changed[pair[0]] = pair[1]; pair[1] == "" {
			delete(changed, pair[0])
		}
	}
	return changed
}

func (files texts) bytes() map[string][]byte {
	if files == nil {
		return nil
	}
	data := map[string][]byte{}
	for name, text := range files {
		data[name] = []byte(text)
	}
	return data
}

func read(t *testing.T, base, head texts) *unit.Change {
	t.Helper()
	return readPair(t, source.Memory(base.bytes(), head.bytes()))
}

func readPair(t *testing.T, pair *source.Pair) *unit.Change {
	t.Helper()
	cfg, err := config.Find(pair, "")
	if err != nil {
		t.Fatal(err)
	}
	change, err := Read(pair, Options{Config: cfg})
	if err != nil {
		t.Fatal(err)
	}
	return change
}

// summary has a line for each cluster or pool (+ new, - gone, ~ edited, = same), finding and gap.
func summary(change *unit.Change) []string {
	var lines []string
	for _, u := range change.Units {
		base, head := krm.Index(u.Base), krm.Index(u.Head)
		for _, o := range slices.Concat(u.Head, u.Base) {
			sign := "~"
			switch before, after := base[o.Identity()], head[o.Identity()]; {
			case before == nil:
				sign = "+"
			case after == nil:
				sign = "-"
			case before == after:
				sign = "="
			}
			if line := fmt.Sprintf("%s %s%s", u.Name, sign, o.Name); o.IsGKE() && !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	for _, f := range change.Findings {
		line := fmt.Sprintf("%s %s %s", f.Severity, f.Rule.String(), place(f.Position))
		if f.Preexisting {
			line += " preexisting"
		}
		lines = append(lines, line)
	}
	if len(change.Gaps()) > 0 {
		lines = append(lines, "incomplete")
	}
	if change.Failed {
		lines = append(lines, "failed")
	}
	return lines
}

func place(p plan.Position) string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

type scenario struct {
	name       string
	base, head texts
	want       string
}

func runScenarios(t *testing.T, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			change := read(t, s.base, s.head)
			if got := strings.Join(summary(change), "; "); got != s.want {
				t.Errorf("got  %s\nwant %s\n%+v\n%+v", got, s.want, change.Findings, change.Incomplete)
			}
		})
	}
}

func headPool(t *testing.T, change *unit.Change) *krm.Object {
	t.Helper()
	for _, u := range change.Units {
		if i := slices.IndexFunc(u.Head, func(o *krm.Object) bool { return o.Kind == "ContainerNodePool" }); i >= 0 {
			return u.Head[i]
		}
	}
	t.Fatalf("no pool at head: %+v", change.Findings)
	return nil
}

func wantField(t *testing.T, o *krm.Object, field string, value any, at string) {
	t.Helper()
	if diff := cmp.Diff(value, jsontree.Get(o.Value, field)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", field, diff)
	}
	if got := place(o.Locate(field)); got != at {
		t.Errorf("%s is at %s, want %s", field, got, at)
	}
}
