package policy

import (
	"math"
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

func declarations() []cel.EnvOption {
	object := cel.MapType(cel.StringType, cel.DynType)
	return []cel.EnvOption{
		cel.Variable("object", cel.DynType), cel.Variable("oldObject", cel.DynType),
		cel.Variable("gke", cel.DynType), cel.Variable("oldGke", cel.DynType),
		cel.Variable("calls", cel.ListType(object)), cel.Variable("workloads", cel.ListType(object)),
		cel.Variable("action", cel.StringType),
		cel.Variable("resource", object),
		cel.Variable("footprint", object), cel.Variable("oldFootprint", object),
		cel.Variable("totalFootprint", object), cel.Variable("oldTotalFootprint", object),
	}
}

var (
	// changeVariables may differ between two changes that end in the same object.
	changeVariables = []string{"oldObject", "oldGke", "oldFootprint", "calls", "workloads", "action"}
	// resourceVariables are about one resource, and planVariables about all that the change reaches.
	resourceVariables = slices.Concat(changeVariables, []string{"object", "gke", "footprint", "resource"})
	planVariables     = []string{"totalFootprint", "oldTotalFootprint"}
)

// variables binds a resource. Trees are converted only if the expression reads them, and absent
// stands for one that does not exist.
func variables(p *rulekit.Pass, absent ref.Val) map[string]any {
	lazy := func(object jsontree.Object) any {
		if object == nil {
			return absent
		}
		return func() any { return plain(object) }
	}
	footprints := orZero(p.Footprint)
	return map[string]any{
		"footprint":    func() any { return footprintTree(footprints.After) },
		"oldFootprint": func() any { return footprintTree(footprints.Before) },

		"object": lazy(p.Input), "oldObject": lazy(p.OldInput), "gke": lazy(p.After), "oldGke": lazy(p.Before),
		"calls":     func() any { return plain(callTrees(p.Calls, p.Then)) },
		"workloads": func() any { return workloadTrees(p.Workloads) },
		"action":    string(p.Action),
		"resource": jsontree.Object{
			"id": p.ID, "unit": p.Unit, "file": p.File, "outcome": string(p.Outcome),
			"kind": string(p.Address.Kind()), "controller": string(p.Controller),
			"project": addressPart(p.Address.Project), "location": addressPart(p.Address.Location),
			"cluster": addressPart(p.Address.Cluster), "pool": p.Address.Pool,
		},
	}
}

func totals(p *plan.Plan) map[string]any {
	footprints := orZero(p.Footprint)
	return map[string]any{"totalFootprint": footprintTree(footprints.After), "oldTotalFootprint": footprintTree(footprints.Before)}
}

func orZero(footprints *plan.Footprints) plan.Footprints {
	if footprints == nil {
		return plan.Footprints{}
	}
	return *footprints
}

// footprintTree keeps every number a double, since CEL does not subtract an integer from one.
func footprintTree(f plan.Footprint) jsontree.Object {
	ends := func(r plan.Range) jsontree.Object { return jsontree.Object{"min": r.Min, "max": r.Max} }
	return jsontree.Object{
		"vcpus": ends(f.VCPUs), "memoryGiB": ends(f.MemoryGiB), "gpus": ends(f.GPUs), "usdPerMonth": ends(f.USDPerMonth),
		"unpriced": jsontree.ListOf(f.Unpriced...), "machinesUnpriced": f.MachinesUnpriced,
	}
}

func addressPart(part string) any {
	if gke.Known(part) {
		return part
	}
	return unknown()
}

// callTrees has the names of the JSON plan, and leaves none out, so that a policy needs no guards.
func callTrees(lists ...[]plan.Call) []any {
	trees := []any{}
	for _, call := range slices.Concat(lists...) {
		impact := call.Impact
		trees = append(trees, jsontree.Object{
			"rpc": call.RPC, "method": call.Method, "path": call.Path, "body": call.Body,
			"condition": call.Condition, "cause": string(call.Cause),
			"impact": jsontree.Object{
				"kind": string(impact.Kind), "summary": impact.Summary, "when": string(impact.When), "grade": string(impact.Grade),
				"restartsControlPlane": impact.RestartsControlPlane, "outage": impact.Outage,
				"nodes": impact.Nodes, "atOnce": impact.AtOnce, "assumed": impact.Assumed,
			},
		})
	}
	return trees
}

func workloadTrees(workloads []plan.Workload) []any {
	trees := []any{}
	for _, w := range workloads {
		trees = append(trees, jsontree.Object{"name": w.Name, "file": w.File, "tied": w.Tied, "stranded": w.Stranded, "guessed": w.Guessed})
	}
	return trees
}

// plain copies a tree for CEL: whole numbers become integers, and secrets are hidden.
func plain(value any) any {
	switch value := value.(type) {
	case jsontree.Object:
		copied := make(jsontree.Object, len(value))
		for key, child := range value {
			copied[key] = plain(child)
		}
		// A manifest holds the basic-auth password as an ordinary string.
		if _, found := copied["password"]; found {
			copied["password"] = jsontree.SecretText
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = plain(item)
		}
		return copied
	case float64:
		if value == math.Trunc(value) && math.Abs(value) < math.MaxInt64 {
			return int64(value)
		}
	case jsontree.Secret:
		return jsontree.SecretText
	case jsontree.Unknown:
		return unknown()
	}
	return value
}

// unknown makes whatever depends on it unknown, and so draws no finding.
func unknown() ref.Val { return types.NewUnknown(0, nil) }
