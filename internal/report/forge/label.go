package forge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
)

// Allowance is what a label on one pull request allows.
type Allowance struct {
	// By is the login of who added the label, or "" if the pull request does not have it.
	By string
	// labelling is the ID of the event that added it.
	labelling int64
	allowed   []string
}

// record is what a comment remembers, in a hidden line. Deletions are named by their digests.
type record struct {
	// labelling is the event that had added the label when the comment was written, or 0.
	labelling      int64
	allowed, shown []string
}

const (
	recordFormat = "<!-- gkeplan-deletions:v1 %d allowed=%s shown=%s -->"
	// maxRecorded leaves the report more than half of a comment on GitHub.
	maxRecorded = 800
)

func (r record) String() string {
	list := func(digests []string) string {
		return cmp.Or(strings.Join(digests[:min(len(digests), maxRecorded)], ","), "none")
	}
	return fmt.Sprintf(recordFormat, r.labelling, list(r.allowed), list(r.shown))
}

// recordIn reads only the line after the marker, where no text from a plan can be.
func recordIn(body string) record {
	_, rest, _ := strings.Cut(body, "\n")
	line, _, _ := strings.Cut(rest, "\n")
	var r record
	var allowed, shown string
	if _, err := fmt.Sscanf(line, recordFormat, &r.labelling, &allowed, &shown); err != nil {
		return record{}
	}
	r.allowed, r.shown = strings.Split(allowed, ","), strings.Split(shown, ",")
	return r
}

func showsDeletions(line string) bool {
	return line != "" && !strings.HasSuffix(line, "shown=none -->")
}

// FindAllowance finds the deletions that the comment showed when the label was last added.
func FindAllowance(ctx context.Context, host Forge, comment Comment, label string) (*Allowance, error) {
	events, err := host.LabelEvents(ctx, comment.PullRequest)
	if err != nil {
		return nil, err
	}
	var last LabelEvent
	for _, event := range events {
		if strings.EqualFold(event.Label, label) {
			last = event
		}
	}
	if !last.IsAdded {
		return &Allowance{}, nil
	}
	current, err := find(ctx, host, comment)
	if err != nil {
		return nil, err
	}
	allowance := &Allowance{By: last.Actor, labelling: last.ID}
	remembered := recordIn(current.Body)
	// A run that began before the label was added may have rewritten the comment after it.
	isAsLabellerSawIt := !current.UpdatedAt.After(last.At)
	switch {
	case remembered.labelling == allowance.labelling:
		allowance.allowed = remembered.allowed
	case isAsLabellerSawIt:
		allowance.allowed = remembered.shown
	}
	return allowance, nil
}

// Allows returns the indexes of the findings that are deletions which the label allows.
func (a *Allowance) Allows(result *plan.Plan) []int {
	var indexes []int
	for i, digest := range deletions(result) {
		if slices.Contains(a.allowed, digest) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Record returns the line by which a comment that shows a plan remembers its deletions.
func (a *Allowance) Record(result *plan.Plan) string {
	var shown []string
	for _, digest := range deletions(result) {
		shown = append(shown, digest)
	}
	slices.Sort(shown)
	return record{a.labelling, a.allowed, slices.Compact(shown)}.String()
}

// deletions yields the index of each deletion among the findings, with a digest of what it destroys in GKE.
func deletions(result *plan.Plan) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		destroyed := map[[2]string]string{}
		for _, r := range result.Resources {
			destroyed[[2]string{r.Unit, r.ID}] = fmt.Sprintf("%s %q", r.Action, r.Target)
		}
		for i, finding := range result.Findings {
			if !ruleid.IsDeletion(finding.Rule) {
				continue
			}
			subject := [2]string{finding.Unit, finding.Resource}
			sum := sha256.Sum256(fmt.Appendf(nil, "%q %s", subject, destroyed[subject]))
			if !yield(i, base64.StdEncoding.EncodeToString(sum[:12])) {
				return
			}
		}
	}
}
