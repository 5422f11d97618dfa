package migrate

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gkeplan/gkeplan/internal/edit"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/rules"
)

const seed = 1

// identifying holds the fields that say which pool it is, or where. The archives in testdata cover them.
var identifying = []string{"spec.clusterRef", "spec.location", "spec.namePrefix", "spec.resourceID", "cluster", "location", "name", "name_prefix", "project"}

// TestEachImmutableFieldIsMigrated edits each field of a pool that cannot change in place, in a layout drawn from the seed.
func TestEachImmutableFieldIsMigrated(t *testing.T) {
	for _, kind := range []string{poolKind, tfconfig.PoolType} {
		fields := slices.DeleteFunc(run.Fields(), func(f simulate.FieldFacts) bool { return f.Kind != kind })
		count := 0
		for _, field := range fields {
			isImmutable := strings.HasPrefix(field.Edit, "immutable")
			if !isImmutable || len(childrenOf(field.Field, fields)) > 0 || slices.Contains(identifying, field.Field) {
				continue
			}
			count++
			t.Run(kind+"/"+field.Field, func(t *testing.T) {
				t.Parallel()
				checkField(t, newSample(field, fields))
			})
		}
		t.Logf("%s: %d fields", kind, count)
		if count < 30 {
			t.Errorf("%s has only %d immutable fields", kind, count)
		}
	}
}

func checkField(t *testing.T, s *sample) {
	base, head := s.files(0), s.files(1)
	m := find(t, base, head)
	if len(m.ByHand) > 0 {
		t.Fatal(m.ByHand[0].Reason)
	}
	if !m.Direct.Fails("error") {
		t.Fatalf("the edit passes as it stands:\n%s", head["pool"+s.extension()])
	}
	trees, plans := merge(t, base, m)
	want := [][]string{{"CreateNodePool main/" + s.successor}, {"DeleteNodePool main/" + s.name}}
	if s.hasWorkload {
		want = slices.Insert(want, 1, nil)
	}
	var got [][]string
	for _, p := range plans {
		got = append(got, callsOf(p))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s\n%+v", diff, m.Direct.Findings)
	}
	end := trees[len(trees)-1]
	for name, data := range head {
		renamedBack := strings.NewReplacer(s.successor, s.name, `"nodes_`+s.successor[len(s.successor)-2:], `"nodes`).Replace(string(end[name]))
		if diff := cmp.Diff(string(data), renamedBack); diff != "" && name != configName {
			t.Errorf("%s is not as wanted, but for the name: %s", name, diff)
		}
	}
}

// sample is a repository with one field that takes two values.
type sample struct {
	field  simulate.FieldFacts
	fields []simulate.FieldFacts
	// offset varies the values.
	offset int
	// revision is 0 while the base is written, and 1 for the head.
	revision                                   int
	name, successor                            string
	hasWorkload, isOneFile, isCRLF, isVariable bool
}

func newSample(field simulate.FieldFacts, fields []simulate.FieldFacts) *sample {
	hash := fnv.New64()
	hash.Write([]byte(field.Field))
	random := rand.New(rand.NewPCG(seed, hash.Sum64()))
	toss := func() bool { return random.IntN(2) == 0 }
	names := [][2]string{{"web", "web-v2"}, {"web-v7", "web-v8"}, {"batch-1", "batch-1-v2"}}[random.IntN(3)]
	return &sample{field, fields, random.IntN(4), 0, names[0], names[1], toss(), toss(), toss(), toss()}
}

func childrenOf(path string, fields []simulate.FieldFacts) []simulate.FieldFacts {
	return slices.DeleteFunc(slices.Clone(fields), func(f simulate.FieldFacts) bool {
		parent, _ := jsontree.Split(f.Field)
		return parent != path
	})
}

// valueOf returns a field's value at the base or, for the field under test, at the head.
func (s *sample) valueOf(f simulate.FieldFacts) any {
	revision := s.revision
	if f.Field != s.field.Field {
		revision = 0
	}
	known := slices.DeleteFunc(slices.Clone(f.Values), func(value string) bool { return strings.Contains(value, "UNSPECIFIED") })
	text := fmt.Sprintf("value-%d", s.offset+revision)
	switch children := childrenOf(f.Field, s.fields); {
	case len(children) > 0:
		block := s.block(children)
		if strings.HasPrefix(f.Type, "list") && s.field.Kind == poolKind {
			return []any{block}
		}
		return block
	case len(known) > 1:
		return known[(s.offset+revision)%len(known)]
	case strings.HasPrefix(f.Type, "reference"):
		return jsontree.Object{"external": text}
	case strings.HasPrefix(f.Type, "boolean"):
		return revision == 0
	case strings.HasPrefix(f.Type, "integer"):
		return 20 + s.offset + revision
	case strings.HasPrefix(f.Type, "list"):
		return []any{text}
	case strings.HasPrefix(f.Type, "map"):
		return map[string]string{"key": text, "disable-legacy-endpoints": "true"}
	}
	return text
}

// block holds the required fields, and those that lead to the one under test.
func (s *sample) block(fields []simulate.FieldFacts) jsontree.Object {
	block := jsontree.Object{}
	for _, f := range fields {
		if jsontree.Within(s.field.Field, f.Field) || strings.Contains(f.Type, "required") && !slices.Contains(identifying, f.Field) {
			_, key := jsontree.Split(f.Field)
			block[key] = s.valueOf(f)
		}
	}
	return block
}

func (s *sample) extension() string {
	if s.field.Kind == poolKind {
		return ".yaml"
	}
	return ".tf"
}

func (s *sample) files(revision int) files {
	s.revision = revision
	cluster, pool, separator := s.manifests()
	if s.field.Kind != poolKind {
		cluster, pool, separator = s.terraform()
	}
	all := files{"pool" + s.extension(): []byte(pool), "cluster" + s.extension(): []byte(cluster), configName: []byte(withoutValueRules())}
	if s.isOneFile {
		all["pool"+s.extension()] = []byte(pool + separator + cluster)
		delete(all, "cluster"+s.extension())
	}
	if s.hasWorkload {
		all["app.yaml"] = []byte("apiVersion: v1\nkind: Pod\nmetadata: {name: shop}\nspec:\n  nodeSelector:\n    " + poolLabel + ": " + s.name + " # why\n" +
			"  tolerations: [{operator: Exists}]\n  containers: [{name: shop, image: shop}]\n")
	}
	if s.isCRLF {
		return mapped(all, func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") })
	}
	return all
}

// withoutValueRules turns off the rules that ask whether GKE takes a value, since the values here are made up.
func withoutValueRules() string {
	text := "apiVersion: gkeplan.dev/v1\nkind: Config\nproject: acme\nseverities:\n"
	for _, rule := range rules.Catalogue() {
		if rule.Check != nil && rule.Name != ruleid.Deletion.String() {
			text += "  " + rule.Name + ": 'off'\n"
		}
	}
	return text
}

func (s *sample) manifests() (cluster, pool, separator string) {
	const start = "apiVersion: container.cnrm.cloud.google.com/v1beta1\nkind: "
	spec := s.block(childrenOf("spec", s.fields))
	spec["location"], spec["clusterRef"] = "europe-west1", jsontree.Object{"name": "main"}
	return start + "ContainerCluster\nmetadata: {name: main}\nspec: {location: europe-west1, initialNodeCount: 1}\n",
		"# Copyright\n\n" + start + "ContainerNodePool\nmetadata:\n  name: " + s.name + " # the name\n" + edit.MarshalYAML(jsontree.Object{"spec": spec}), "---\n"
}

func (s *sample) terraform() (cluster, pool, separator string) {
	cluster = "resource \"google_container_cluster\" \"main\" {\n  name = \"main\"\n  location = \"europe-west1\"\n  initial_node_count = 1\n}\n"
	var locals string
	var write func(block jsontree.Object, at string) string
	write = func(block jsontree.Object, at string) (text string) {
		for _, key := range jsontree.Keys(block) {
			value, field := jsontree.Format(block[key]), jsontree.Join(at, key)
			if inner, isBlock := block[key].(jsontree.Object); isBlock {
				text += key + " {\n" + write(inner, field) + "}\n"
				continue
			}
			if s.isVariable && field == s.field.Field && !strings.HasSuffix(field, "metadata") { // metadata may be secret, and is not written out
				locals, value = "locals {\n  wanted = "+value+"\n}\n", "local.wanted"
			}
			text += key + " = " + value + " # why\n"
		}
		return text
	}
	body := write(s.block(childrenOf("", s.fields)), "")
	return cluster + locals, "resource \"google_container_node_pool\" \"nodes\" {\nprovider = google-beta\nname = \"" + s.name + "\"\ncluster = google_container_cluster.main.id\n" + body + "}\n", "\n"
}
