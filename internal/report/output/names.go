package output

import (
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// resourceKey tells resources apart.
type resourceKey struct{ unit, id string }

func keyOf(r *plan.Resource) resourceKey { return resourceKey{r.Unit, r.ID} }

// place is one resource, and the line of it that is meant.
type place struct {
	key resourceKey
	// name is empty for what belongs to no resource, and unit where there is only one.
	name, unit string
	position   plan.Position
	link       string
	// detail is what sets it apart from the others of its group.
	detail phrase
}

func (p place) title() phrase {
	return join(" in ", code(p.name), code(p.unit))
}

// titleBesideLine leaves out a unit that is named after the file, since the line names it.
func (p place) titleBesideLine() phrase {
	if p.unit == p.position.File {
		return code(p.name)
	}
	return p.title()
}

// line is the file and line, with its link.
func (p place) line() phrase {
	return phrase{{text: position(p.position), kind: codeSpan, link: p.link}}
}

// shortLine names the file without its folders, where a link leads to the rest.
func (p place) shortLine() phrase {
	if p.link != "" {
		p.position.File = path.Base(p.position.File)
	}
	return p.line()
}

func position(p plan.Position) string {
	return p.File + unless(p.File == "" || p.Line <= 0, ":"+strconv.Itoa(p.Line))
}

// unitName is empty where naming the unit would tell the reader nothing.
func unitName(unit string) string { return unless(unit == ".", unit) }

// namer says where things are.
type namer struct {
	resources map[resourceKey]*plan.Resource
	// names holds those in GKE, such as "main / apps", that are known and stand for one resource of their unit.
	names        map[resourceKey]string
	severalUnits bool
	links        plan.Links
}

func newNamer(p *plan.Plan) *namer {
	n := &namer{resources: map[resourceKey]*plan.Resource{}, names: map[resourceKey]string{}, severalUnits: hasSeveralUnits(p)}
	if p.Links != nil {
		n.links = *p.Links
	}
	for _, r := range p.Resources {
		n.resources[keyOf(r)] = r
	}
	if p.IsLint() {
		return n // which lists few of the resources that its findings name
	}
	for _, alike := range groupBy(p.Resources, func(r *plan.Resource) resourceKey { return resourceKey{r.Unit, nameInGKE(r.Target)} }) {
		if len(alike) == 1 && !alike[0].HasNamesake {
			n.names[keyOf(alike[0])] = nameInGKE(alike[0].Target)
		}
	}
	return n
}

func hasSeveralUnits(p *plan.Plan) bool {
	units := map[string]bool{}
	for _, r := range p.Resources {
		units[r.Unit] = true
	}
	for _, f := range p.Findings {
		units[f.Unit] = true
	}
	for _, gap := range p.Incomplete {
		units[gap.Unit] = true
	}
	delete(units, "")
	return max(len(units), p.Units+p.OtherUnits)+p.Unexamined.Units > 1
}

func nameInGKE(target plan.Target) string {
	switch {
	case !gke.Known(target.Cluster):
		return ""
	case target.Pool == "":
		return target.Cluster
	case !gke.Known(target.Pool):
		return ""
	}
	return target.Cluster + " / " + target.Pool
}

func (n *namer) place(key resourceKey, at plan.Position) place {
	p := place{key: key, name: n.names[key], position: at}
	if p.name == "" {
		p.name = key.id
	}
	if n.severalUnits {
		p.unit = unitName(key.unit)
	}
	root := n.links.Head
	r := n.resources[key]
	if r != nil && (r.Action == plan.Delete || r.Action == plan.Abandon) {
		root = n.links.Base
	}
	p.link = linkTo(root, at)
	return p
}

var plainURL = lazyregexp.New(`^https?://[\w.:/%~+-]+$`)

// linkTo returns "" for a root that is no plain URL, and for a file that does not lie below it.
func linkTo(root string, at plan.Position) string {
	inside := at.File != "" && !path.IsAbs(at.File) && !strings.HasPrefix(path.Clean(at.File), "..")
	if root == "" || !inside || !plainURL().MatchString(root) {
		return ""
	}
	parts := strings.Split(path.Clean(at.File), "/")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(url.QueryEscape(part), "+", "%20")
	}
	return root + strings.Join(parts, "/") + unless(at.Line <= 0, "#L"+strconv.Itoa(at.Line))
}

// count says how many resources some places are, such as "150 pools in 30 clusters".
func (n *namer) count(places []place) string {
	resources, clusters := map[resourceKey]bool{}, map[plan.Target]bool{}
	pools, wholeClusters := 0, 0
	for _, p := range places {
		r := n.resources[p.key]
		if !resources[p.key] && r != nil && r.Target.Cluster != "" {
			clusters[clusterOf(r)] = true
			if r.Target.Pool != "" {
				pools++
			} else {
				wholeClusters++
			}
		}
		resources[p.key] = true
	}
	switch {
	case len(resources) < len(places):
		return plan.Plural(len(places), "place")
	case pools == len(places):
		return plan.Plural(pools, "pool") + " in " + plan.Plural(len(clusters), "cluster")
	case wholeClusters == len(places):
		return plan.Plural(wholeClusters, "cluster")
	case pools+wholeClusters == len(places):
		return plan.Plural(wholeClusters, "cluster") + " and " + plan.Plural(pools, "pool")
	}
	return plan.Plural(len(places), "resource")
}

// clusterOf tells clusters apart, also where a plan does not know their names.
func clusterOf(r *plan.Resource) plan.Target {
	cluster := r.Target
	cluster.Pool = ""
	if !gke.Address(cluster).Complete() {
		cluster.Project += " " + r.Unit
	}
	if cluster.Cluster == "" {
		cluster.Cluster = r.ID
	}
	return cluster
}

// sameResources reports whether two lists name the same resources, in any order.
func sameResources(a, b []place) bool {
	if len(a) != len(b) {
		return false
	}
	named := map[resourceKey]bool{}
	for _, p := range a {
		named[p.key] = true
	}
	for _, p := range b {
		delete(named, p.key)
	}
	return len(named) == 0
}
