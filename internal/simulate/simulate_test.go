package simulate_test

import (
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/controller/fieldtables"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// toy is the least that a controller can be. It manages one pool, which it is given in the provider's terms.
type toy struct {
	base, head jsontree.Object
	reconciles bool
}

var address = gke.Address{Project: "acme", Location: "europe-west1-b", Cluster: "main", Pool: "apps"}

var schema = sync.OnceValue(func() *simulate.Schema {
	return &simulate.Schema{Name: "Pool", Profile: fieldtables.Pool().Compile(func(f *fieldengine.Field) string { return f.Name })}
})

func (c toy) Traits() rulekit.Traits {
	return rulekit.Traits{Reconciles: c.reconciles, Source: "file", Round: "pass", NameField: "name"}
}

func (toy) Fields() []simulate.FieldFacts {
	return schema().Facts(func(*simulate.FieldFacts, *fieldengine.Field) {})
}

func (c toy) Split(*unit.Change, *gke.Live) simulate.Split {
	claims := []simulate.Claim{{ID: "apps", Address: address, Cluster: address.OfCluster(), Indirect: true}}
	group := &simulate.Group{Unit: "toy", Compared: true, Touched: !jsontree.Equal(c.base, c.head), Base: claims, Head: claims, Declarations: c}
	return simulate.Split{Groups: []*simulate.Group{group}}
}

func (c toy) Admit(run *simulate.Run) simulate.Actor {
	actor := &toyActor{run: run, Resource: simulate.NewResource("toy", "apps", schema())}
	actor.Quirks, actor.Source, actor.Traits = actor, actor, c.Traits()
	actor.Address, actor.From, actor.To, actor.Prior = address, address, address, run.PriorAt(address)
	actor.Old, actor.New = c.base, c.base
	if run.Stage == simulate.Changing {
		actor.New = c.head
	}
	run.Add(actor.Resource)
	return actor
}

type toyActor struct {
	*simulate.Resource
	run *simulate.Run
}

func (a *toyActor) Round(int) {
	cluster, attempt := a.run.World.Cluster(address), a.run.Attempt(a.Resource)
	state := simulate.AssumeApplied(a.Schema.Root, a.Schema.Read(cluster, address, a.Old), a.Old)
	attempt.Diff = a.Schema.Compare(state, fieldtables.KeepOwnLabels(state, a.New))
	writes, failure := a.Schema.Writes(attempt.Diff, address, cluster)
	attempt.Failed = attempt.Send(address, writes...) != nil || failure != nil
}

func (*toyActor) Finish()                                               {}
func (*toyActor) Ignores(simulate.Edit, jsontree.Object) (string, bool) { return "", false }
func (*toyActor) Amend(*plan.Finding, fieldengine.Change)               {}
func (*toyActor) Field(apiPath string) (string, bool)                   { return apiPath, true }
func (*toyActor) Locate(string) plan.Position                           { return plan.Position{File: "toy"} }

func declaration(count float64, nodeConfig jsontree.Object) jsontree.Object {
	config := jsontree.Object{"diskSizeGb": 50.0}
	maps.Copy(config, nodeConfig)
	return jsontree.Object{"name": "apps", "cluster": "main", "location": address.Location, "nodeCount": count, "nodeConfig": config}
}

// account lists what the simulation says of the toy's pool.
func account(controller toy, live *gke.Live) (lines []string) {
	group := simulate.Work(&unit.Change{}, live, controller).Tasks[0]()[0].Change
	pool := group.Resources[0]
	lines = append(lines, fmt.Sprintf("%s from %s", pool.Action, pool.Prior))
	for _, call := range pool.Calls {
		lines = append(lines, strings.TrimSpace(call.RPC+" "+call.Condition))
	}
	for _, change := range pool.Changes {
		lines = append(lines, fmt.Sprintf("%s in call %d", change.Field, change.Call))
	}
	for _, finding := range pool.Findings {
		lines = append(lines, finding.Rule.String())
	}
	for _, gap := range group.Incomplete {
		lines = append(lines, gap.Reason)
	}
	return lines
}

func running(nodes float64) *gke.Live {
	created, _ := (&gke.Cluster{Address: address.OfCluster(), Live: true}).
		Apply(gke.Create(address, schema().Encode(schema().Compare(nil, declaration(nodes, nil)).After, address)))
	return &gke.Live{Clusters: map[gke.Address]*gke.Cluster{address.OfCluster(): created}}
}

func TestAControllerThatOnlySendsGetsAllTheRest(t *testing.T) {
	plain, ubuntu := declaration(1, nil), declaration(1, jsontree.Object{"imageType": "UBUNTU_CONTAINERD"})
	unknown := func(field, fingerprint string) jsontree.Object {
		return declaration(1, jsontree.Object{field: jsontree.Unknown(fingerprint)})
	}
	for name, test := range map[string]struct {
		base, head jsontree.Object
		live       *gke.Live
		want       []string
	}{
		"a change is tied to its call": {plain, declaration(2, nil), nil, []string{"update from model", "SetNodePoolSize", "nodeCount in call 1"}},
		"a default is a condition": {plain, ubuntu, nil,
			[]string{"update from model", "UpdateCluster only if GKE does not have this value already", "nodeConfig.imageType in call 1"}},
		"a removal is kept":    {ubuntu, plain, nil, []string{"none from model", "nodeConfig.imageType in call 0", "removed-field-kept"}},
		"live state may drift": {plain, plain, running(3), []string{"update from live", "SetNodePoolSize", "nodeCount in call 1", "drift"}},
		"missing live state is a gap": {plain, plain, &gke.Live{}, []string{"none from fallback",
			address.OfCluster().String() + " is planned without live state: it is not in the live state"}},
		"the same unknown is no change, whatever GKE holds": {unknown("imageType", "a"), unknown("imageType", "a"), running(1), []string{"none from live"}},
		"another unknown may be immutable": {unknown("machineType", "a"), unknown("machineType", "b"), nil, []string{"none from model",
			"nodeConfig.machineType in call 0", "nodeConfig.machineType cannot be evaluated, and is immutable, so the edit fails if it has changed"}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, reconciles := range []bool{true, false} {
				got := account(toy{test.base, test.head, reconciles}, test.live)
				if diff := cmp.Diff(test.want, got); diff != "" {
					t.Errorf("reconciles %t (-want +got):\n%s", reconciles, diff)
				}
			}
		})
	}
}

func TestAShortChangeCountsWhatItLeavesOut(t *testing.T) {
	untouched := toy{base: declaration(1, nil), head: declaration(1, nil)}
	work := simulate.Work(&unit.Change{Short: true}, nil, untouched)
	if len(work.Tasks) != 0 || work.Unexamined != 1 {
		t.Errorf("%d tasks, %d unexamined", len(work.Tasks), work.Unexamined)
	}
}
