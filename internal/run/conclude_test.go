package run_test

import (
	"fmt"
	"testing"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

func TestAllowDeleteEntriesThatMatchNothing(t *testing.T) {
	const (
		cluster = "apiVersion: container.cnrm.cloud.google.com/v1beta1\nkind: ContainerCluster\nmetadata: {name: main, namespace: acme-prod}\n" +
			"spec: {location: europe-west1, initialNodeCount: 1}\n"
		allowing = "apiVersion: gkeplan.dev/v1\nkind: Config\nallowDelete:\n- ContainerCluster/acme-prod/main\n"
	)
	type files = map[string][]byte
	configured := files{".gkeplan.yaml": []byte(allowing)}
	for name, test := range map[string]struct {
		base, head files
		want       string
	}{
		"in use":       {files{"c.yaml": []byte(cluster)}, configured, ""},
		"just added":   {files{}, configured, ".gkeplan.yaml:4 preexisting=false"},
		"left behind":  {configured, configured, ".gkeplan.yaml:4 preexisting=true"},
		"beside edits": {configured, files{".gkeplan.yaml": []byte(allowing + "# a note\n")}, ".gkeplan.yaml:4 preexisting=true"},
		"in a lint":    {nil, configured, ".gkeplan.yaml:4 preexisting=false"},
	} {
		pair := source.Memory(test.base, test.head)
		cfg, err := config.Find(pair, "")
		if err != nil {
			t.Fatal(err)
		}
		result, err := run.Pair(t.Context(), pair, cfg, run.Options{})
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, finding := range result.Findings {
			if finding.Rule == ruleid.UnusedAllowDelete {
				got += fmt.Sprintf("%s:%d preexisting=%v", finding.File, finding.Line, finding.Preexisting)
			}
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
