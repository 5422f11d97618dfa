package settings

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/plan"
)

func TestOnlyWhatIsSetAndNotFollowedIsAGap(t *testing.T) {
	table := NewTable("the sync", slices.Concat(
		[]Row{Followed("values", "plugins.*.name"), Irrelevant("says only when", "interval"), Gap("adds files", "include")},
		Below("upgrade", Followed("force"), Gap("keeps objects", "prune").Unless(true)),
	)...)
	for text, want := range map[string]string{
		`{"values": {"any": {"thing": 1}}, "interval": "1m", "include": [], "upgrade": {"prune": true}, "newer": null}`: "",
		`{"include": ["a"]}`:                            "spec.include",
		`{"upgrade": {"prune": false}}`:                 "spec.upgrade.prune",
		`{"newer": false, "upgrade": [{"newest": 1}]}`:  "spec.newer spec.upgrade[0].newest",
		`{"plugins": {"a": {"name": "a", "env": "b"}}}`: "spec.plugins.a.env",
	} {
		var value any
		if err := json.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		var fields []string
		for _, gap := range table.Check(value, "spec", func(field string) plan.Position { return plan.Position{File: field} }).Always {
			fields = append(fields, gap.File)
		}
		if got := strings.Join(fields, " "); got != want {
			t.Errorf("%s: gaps at %q, want %q", text, got, want)
		}
	}
}
