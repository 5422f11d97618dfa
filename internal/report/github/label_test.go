package github

import (
	"testing"
	"time"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/report/forge"
	"github.com/gkeplan/gkeplan/internal/report/github/githubtest"
)

func deleting(pool string) *plan.Plan {
	return &plan.Plan{
		Resources: []*plan.Resource{{ID: "p", Unit: ".", Action: plan.Delete, Target: plan.Target{Cluster: "main", Pool: pool}}},
		Findings:  []plan.Finding{{Rule: ruleid.Deletion, Resource: "p", Unit: "."}},
	}
}

// TestTheStoredRecordIsRead holds the line as it stands in comments that are already posted.
func TestTheStoredRecordIsRead(t *testing.T) {
	const stored = "<!-- gkeplan-deletions:v1 0 allowed=none shown=e8XukGQgvQciOyAL -->"
	labelled := time.Now()
	for name, test := range map[string]struct {
		body    string
		written time.Time
		pool    string
		allowed bool
	}{
		"shown before the label":      {stored, labelled.Add(-time.Minute), "apps", true},
		"saved with CRLF":             {stored + "\r", labelled.Add(-time.Minute), "apps", true},
		"written after the label":     {stored, labelled.Add(time.Minute), "apps", false},
		"another pool under one name": {stored, labelled.Add(-time.Minute), "batch", false},
		"quoted by the report":        {"## GKE plan\n" + stored, labelled.Add(-time.Minute), "apps", false},
	} {
		_, client, _ := start(t, githubtest.State{
			Comments:   []githubtest.Comment{{Author: githubtest.Bot, Body: marker + "\n" + test.body + "\n", UpdatedAt: test.written}},
			Labellings: []githubtest.Labelling{{Label: "Delete", Actor: "reviewer", At: labelled}},
		})
		allowance, err := forge.FindAllowance(t.Context(), client, saying(""), "delete")
		if err != nil {
			t.Fatal(err)
		}
		if allowed := len(allowance.Allows(deleting(test.pool))) > 0; allowed != test.allowed {
			t.Errorf("%s: allowed is %v by %s", name, allowed, allowance.Record(deleting(test.pool)))
		}
	}
}

func TestOnlyThisRepositorysLinksAreKept(t *testing.T) {
	t.Setenv("GITHUB_SERVER_URL", "https://github.example.com")
	t.Setenv("GITHUB_REPOSITORY", "acme/platform")
	site := (&Run{}).Site()
	own := site.Links(head, "", "a b").Head
	for address, kept := range map[string]bool{
		own: true, own + "../../../../other/": false, own + "%2e%2e/": false, "https://example.com/": false, "": false,
	} {
		if got := site.OwnLinks(&plan.Links{Head: address}); (got != nil) != kept {
			t.Errorf("%q: got %v", address, got)
		}
	}
}
