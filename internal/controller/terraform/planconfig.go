package terraform

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// A plan's configuration gives each expression as a constant or as a list of references.

// What an expression with references stands for: a value that is known at plan time, or one that may not be.
const (
	given   = jsontree.Unknown("given")
	awaited = jsontree.Unknown("awaited")
)

// place is a module of the configuration, and the calls that lead to it.
type place struct {
	*tfjson.ConfigModule
	prefix string
	call   *tfjson.ModuleCall
	parent *place
}

func (at *place) enter(name string) *place {
	if at == nil || at.ModuleCalls[name] == nil || at.ModuleCalls[name].Module == nil {
		return nil
	}
	return &place{at.ModuleCalls[name].Module, at.prefix + "module." + name + ".", at.ModuleCalls[name], at}
}

// blockFor finds the block that declares a resource, or nil.
func (p *PlanFile) blockFor(change *tfjson.ResourceChange) (*tfjson.ConfigResource, *place) {
	if p.Config == nil || p.Config.RootModule == nil {
		return nil, nil
	}
	at := &place{ConfigModule: p.Config.RootModule}
	for n, name := range strings.Split(tfconfig.BlockOf(change.ModuleAddress), ".") {
		if n%2 == 1 {
			at = at.enter(name)
		}
	}
	if at == nil {
		return nil, nil
	}
	for _, block := range at.Resources {
		if block != nil && block.Address == change.Type+"."+change.Name {
			return block, at
		}
	}
	return nil, nil
}

// origins follows an expression's references through variables and outputs, and adds to found the
// resources, data sources and locals at which they end. each is the for_each in force.
func (at *place) origins(expression, each *tfjson.Expression, found map[string]bool) {
	if at == nil || expression == nil || expression.ExpressionData == nil {
		return
	}
	for _, reference := range expression.References {
		names := append(strings.Split(tfconfig.BlockOf(reference), "."), "", "")
		// A visit is recorded too, so that no reference is followed twice.
		if _, seen := found[at.prefix+reference]; seen && names[0] != "each" {
			continue
		}
		switch found[at.prefix+reference] = false; names[0] {
		case "var":
			if at.call != nil {
				at.parent.origins(at.call.Expressions[names[1]], at.call.ForEachExpression, found)
			}
		case "each":
			at.origins(each, nil, found)
		case "module":
			if child := at.enter(names[1]); child != nil && child.Outputs[names[2]] != nil {
				child.origins(child.Outputs[names[2]].Expression, nil, found)
			}
		case "count", "path", "terraform":
		default:
			found[at.prefix+reference] = true
		}
	}
}

func (at *place) originsOf(expression, each *tfjson.Expression) (origins []string) {
	found := map[string]bool{}
	at.origins(expression, each, found)
	for reference, isEnd := range found {
		if isEnd {
			origins = append(origins, reference)
		}
	}
	slices.Sort(origins)
	return origins
}

// outline turns expressions into attributes, in which anything but a constant is given or awaited.
func (p *PlanFile) outline(expressions map[string]*tfjson.Expression, at *place, each *tfjson.Expression) jsontree.Object {
	attributes := jsontree.Object{}
	for name, expression := range expressions {
		switch {
		case expression == nil || expression.ExpressionData == nil:
		case expression.NestedBlocks != nil:
			var blocks []any
			for _, nested := range expression.NestedBlocks {
				blocks = append(blocks, p.outline(nested, at, each))
			}
			attributes[name] = blocks
		case slices.ContainsFunc(at.originsOf(expression, each), func(origin string) bool { return p.pending || strings.Contains(origin, "google_container_") }):
			attributes[name] = awaited
		case expression.ConstantValue != nil:
			attributes[name] = given
		}
	}
	return attributes
}

// clusterOf finds the cluster to which a pool's cluster attribute refers, and whether it does so by id.
func (p *PlanFile) clusterOf(pool *tfjson.ResourceChange) (address string, byID bool) {
	block, at := p.blockFor(pool)
	if block == nil {
		return "", false
	}
	link := clusterLink{
		pool:    pool,
		origins: at.originsOf(block.Expressions["cluster"], block.ForEachExpression),
		byID:    jsontree.Get(pool.Change.AfterUnknown, "cluster") == true,
	}
	candidates := filter(p.changes, link.mayLeadTo)
	// Each clue narrows the candidates, unless it would leave none.
	for _, clue := range []func(*tfjson.ResourceChange) bool{link.hasName, link.namesInstance, link.sharesModule, link.sharesKey} {
		fitting := filter(candidates, clue)
		if len(fitting) > 0 {
			candidates = fitting
		}
	}
	if len(candidates) != 1 {
		return "", false
	}
	return candidates[0].Address, link.byID
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// clusterLink is what a plan tells of a pool's cluster attribute.
type clusterLink struct {
	pool *tfjson.ResourceChange
	// origins are the references at which its expression ends.
	origins []string
	// byID means that its value is not known yet, as only the id of a new cluster is not.
	byID bool
}

func (l clusterLink) mayLeadTo(cluster *tfjson.ResourceChange) bool {
	if cluster.Type != tfconfig.ClusterType || cluster.Change.After == nil {
		return false
	}
	if l.byID && !slices.Contains(cluster.Change.Actions, tfjson.ActionCreate) {
		return false
	}
	return slices.ContainsFunc(l.origins, func(origin string) bool {
		// A plan does not say what a local refers to, so it may be any cluster that is being created.
		mayHideIt := l.byID && strings.Contains(origin, "local.")
		return mayHideIt || jsontree.Within(tfconfig.BlockOf(origin), tfconfig.BlockOf(cluster.Address))
	})
}

func (l clusterLink) hasName(cluster *tfjson.ResourceChange) bool {
	return l.byID || jsontree.Equal(jsontree.Get(cluster.Change.After, "name"), jsontree.Get(l.pool.Change.After, "cluster"))
}

func (l clusterLink) namesInstance(cluster *tfjson.ResourceChange) bool {
	return slices.Contains(l.origins, cluster.Address)
}

func (l clusterLink) sharesModule(cluster *tfjson.ResourceChange) bool {
	return cluster.ModuleAddress == l.pool.ModuleAddress
}

func (l clusterLink) sharesKey(cluster *tfjson.ResourceChange) bool {
	return jsontree.Equal(cluster.Index, l.pool.Index)
}

// providerSetting returns the project, region or zone of a resource's provider, or nil.
func (p *PlanFile) providerSetting(change *tfjson.ResourceChange, name string) any {
	block, _ := p.blockFor(change)
	if block == nil {
		return nil
	}
	// A resource that names no project shows its provider's.
	for _, other := range p.ResourceChanges {
		project := jsontree.Get(other.Change.After, "project")
		if name != "project" || project == nil || !slices.Contains(other.Change.Actions, tfjson.ActionCreate) {
			continue
		}
		if peer, _ := p.blockFor(other); peer != nil && peer.ProviderConfigKey == block.ProviderConfigKey && peer.Expressions["project"] == nil {
			return jsontree.HideSecrets(mask(project, jsontree.Get(other.Change.AfterSensitive, "project"), tfconfig.Conceal))
		}
	}
	settings := p.Config.ProviderConfigs[block.ProviderConfigKey]
	if settings == nil || settings.Expressions[name] == nil || settings.Expressions[name].ExpressionData == nil {
		return nil
	}
	expression := settings.Expressions[name]
	if len(expression.References) == 0 {
		return expression.ConstantValue
	}
	// The plan does not tell a variable from a string that is built around it, so its name must.
	variable, isVariable := strings.CutPrefix(expression.References[0], "var.")
	declared := p.Config.RootModule.Variables[variable]
	if isVariable && len(expression.References) == 1 && settings.ModuleAddress == "" && strings.Contains(variable, name) &&
		declared != nil && !declared.Sensitive && p.Variables[variable] != nil {
		return p.Variables[variable].Value
	}
	return jsontree.Unknown(name)
}
