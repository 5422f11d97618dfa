package output

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// maxBodyDepth is far above any request's. Indenting a deeper body would take memory by the square.
const maxBodyDepth = 32

// ReadJSON reads back what JSON wrote. The name is for messages.
func ReadJSON(ctx context.Context, r io.Reader, name string) (*plan.Plan, error) {
	data, err := source.ReadStream(ctx, r)
	if err != nil {
		return nil, fmt.Errorf("cannot read the plan %s: %w", name, err)
	}
	data = source.Text(data)
	var p plan.Plan
	err = json.Unmarshal(data, &p)
	switch {
	case p.FormatVersion > plan.FormatVersion:
		return nil, fmt.Errorf("%s: the plan has format version %d, and this gkeplan reads %d: upgrade it", name, p.FormatVersion, plan.FormatVersion)
	case err != nil:
		name += fmt.Sprintf(":%d", jsontree.ErrorLine(data, err))
	default:
		err = validate(&p)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: not a plan from gkeplan plan --output json: %w", name, err)
	}
	plan.SortFindings(p.Findings)
	p.HideSecrets() // an earlier release hid less
	return &p, nil
}

// validate refuses what the verdict could not count, so that nothing strange passes for safe.
func validate(p *plan.Plan) error {
	if p.FormatVersion < 1 || p.Resources == nil || p.Findings == nil {
		return errors.New("it needs formatVersion, resources and findings")
	}
	for i, finding := range p.Findings {
		if finding.Severity.Rank() == 0 {
			return fmt.Errorf("findings[%d] has an unknown severity", i)
		}
	}
	for i, r := range p.Resources {
		if r == nil || !slices.Contains(actions, r.Action) || !slices.Contains(outcomes, r.Outcome) {
			return fmt.Errorf("resources[%d] has an unknown action or outcome", i)
		}
		if deepestValue(r) > maxBodyDepth {
			return fmt.Errorf("resources[%d] has a value nested more than %d deep", i, maxBodyDepth)
		}
		doubtUnknownImpacts(r)
	}
	return nil
}

var (
	actions  = []plan.Action{plan.Create, plan.Update, plan.Delete, plan.Replace, plan.Abandon, plan.NoAction}
	outcomes = []plan.Outcome{plan.OK, plan.Rejected, plan.Stuck, plan.Waiting}
)

// doubtUnknownImpacts takes a kind of impact that only a later release knows for an unknown one.
func doubtUnknownImpacts(r *plan.Resource) {
	for _, calls := range [][]plan.Call{r.Calls, r.Then, r.Repeats} {
		for i, call := range calls {
			known := call.Impact.Kind == plan.NoDisruption || call.Impact.Kind.WorseThan(plan.NoDisruption)
			if !known {
				calls[i].Impact.Kind = plan.UnknownDisruption
			}
		}
	}
}

func deepestValue(r *plan.Resource) (deepest int) {
	for _, call := range r.AllCalls() {
		deepest = max(deepest, depth(call.Body))
	}
	for _, change := range r.Changes {
		deepest = max(deepest, depth(change.Before), depth(change.After))
	}
	return deepest
}

func depth(value any) (deepest int) {
	switch value := value.(type) {
	case map[string]any:
		for _, child := range value {
			deepest = max(deepest, 1+depth(child))
		}
	case []any:
		for _, child := range value {
			deepest = max(deepest, 1+depth(child))
		}
	}
	return deepest
}
