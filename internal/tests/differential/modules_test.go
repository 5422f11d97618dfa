package differential

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// A tree of Terraform modules, and the edits that are drawn for it. It is written once with terraform_data, for the
// real program, and once with node pools: input stands for the node count, and triggers_replace for the name.

// block is a resource, or a call of the next module down.
type block struct {
	name string
	// repeat is "", or a line with count or for_each.
	repeat string
	// serial keeps names in GKE apart, and generation is edited to force a replacement.
	serial, generation, size int
	lifecycle                map[string]string
}

type module struct {
	resources, calls []*block
	// statements are its moved, removed and import blocks.
	statements []string
}

// modules holds the root, and then the one module that each calls.
type modules struct {
	random  *rand.Rand
	levels  [3]module
	serials int
}

var repeats = []string{"", "", "count = 0", "count = 1", "count = 2", `for_each = toset(["a"])`, `for_each = toset(["a", "b.c"])`, `for_each = toset(["b.c"])`}

// typeMark stands for the type of the resources.
const typeMark = "TYPE"

func drawModules(random *rand.Rand) *modules {
	m := &modules{random: random}
	for level := range m.levels {
		for range 1 + random.IntN(2) {
			m.levels[level].resources = append(m.levels[level].resources, m.newBlock())
		}
		if level < len(m.levels)-1 {
			m.levels[level].calls = []*block{m.newBlock()}
		}
	}
	return m
}

func (m *modules) newBlock() *block {
	m.serials++
	return &block{name: fmt.Sprint("b", m.serials), repeat: pick(m.random, repeats...), serial: m.serials, size: 1, lifecycle: map[string]string{}}
}

func (b *block) keys() []string {
	switch {
	case strings.HasPrefix(b.repeat, "count"):
		return []string{"[0]", "[1]"}
	case b.repeat != "":
		return []string{`["a"]`, `["b.c"]`}
	}
	return []string{""}
}

// edit makes one edit, which Terraform may well refuse.
func (m *modules) edit(mayImport bool) {
	level := m.random.IntN(len(m.levels))
	at := &m.levels[level]
	blocks, kind := &at.resources, typeMark+"."
	if len(at.calls) > 0 && m.random.IntN(3) == 0 {
		blocks, kind = &at.calls, "module."
	}
	if len(*blocks) == 0 {
		*blocks = append(*blocks, m.newBlock())
		return
	}
	b := pick(m.random, *blocks...)
	was, wasKey := kind+b.name, pick(m.random, b.keys()...)
	remove := func() { *blocks = slices.DeleteFunc(*blocks, func(other *block) bool { return other == b }) }
	sometimes := func(where *module, format string, arguments ...any) {
		if m.random.IntN(4) > 0 {
			where.statements = append(where.statements, fmt.Sprintf(format, arguments...))
		}
	}
	const moved = "moved {\nfrom = %s\nto = %s\n}"
	switch m.random.IntN(12) {
	case 0:
		b.size++
	case 1:
		b.generation++
	case 2:
		b.repeat = pick(m.random, repeats...)
	case 3, 4:
		b.repeat = pick(m.random, repeats...)
		sometimes(at, moved, was+wasKey, was+pick(m.random, b.keys()...))
	case 5:
		b.name = m.newBlock().name
		sometimes(at, moved, was, kind+b.name)
	case 6:
		b.name, b.repeat = m.newBlock().name, pick(m.random, b.repeat, pick(m.random, repeats...))
		sometimes(at, moved, was+wasKey, kind+b.name+pick(m.random, b.keys()...))
	case 7:
		if kind == "module." || len(at.calls) == 0 {
			return
		}
		remove()
		call, below := pick(m.random, at.calls...), &m.levels[level+1]
		below.resources = append(below.resources, b)
		sometimes(at, moved, was, "module."+call.name+pick(m.random, call.keys()...)+"."+was)
	case 8:
		remove()
		if level > 0 && len(m.levels[level-1].calls) > 0 && m.random.IntN(2) == 0 {
			at = &m.levels[level-1]
			was = "module." + pick(m.random, at.calls...).name + "." + was
		}
		sometimes(at, "removed {\nfrom = %s\nlifecycle {\ndestroy = %t\n}\n}", was, m.random.IntN(3) == 0)
	case 9:
		added := m.newBlock()
		*blocks = append(*blocks, added)
		if mayImport && level == 0 && kind != "module." {
			sometimes(at, "import {\nto = %s\nid = \"id\"\n}", kind+added.name+pick(m.random, added.keys()...))
		}
	default:
		m.editLifecycle(at, b)
	}
}

func (m *modules) editLifecycle(at *module, b *block) {
	switch m.random.IntN(5) {
	case 0:
		b.lifecycle["prevent_destroy"] = "true"
		b.repeat = pick(m.random, repeats...)
	case 1:
		b.lifecycle["create_before_destroy"] = "true"
		b.generation++
	case 2:
		b.lifecycle["ignore_changes"] = pick(m.random, "[SIZE]", "[NAME]", "all")
		*pick(m.random, &b.size, &b.generation)++
	default:
		if len(at.resources) == 0 || at.resources[0] == b {
			return
		}
		// Only the first is ever watched, which leaves no cycle.
		watched := at.resources[0]
		b.lifecycle["replace_triggered_by"] = "[WATCHED" + pick(m.random, "", "", ".SIZE", ".NAME") + "]"
		*pick(m.random, &watched.size, &watched.generation)++
	}
}

// dialect is what the resources are written as.
type dialect struct{ resourceType, size, name, more string }

var (
	asData  = dialect{"terraform_data", "input", "triggers_replace", ""}
	asPools = dialect{"google_container_node_pool", "node_count", "name", `cluster = "projects/p/locations/europe-west1/clusters/c"`}
)

func (m *modules) files(d dialect, extension string) files {
	written := files{}
	for level, at := range m.levels {
		var text strings.Builder
		text.WriteString("variable \"prefix\" {\ndefault = \"p\"\n}\n")
		for _, b := range at.resources {
			fmt.Fprintf(&text, "resource %q %q {\n%s\n%s\nSIZE = %d\nNAME = \"${var.prefix}-r%d-g%d%s\"\nlifecycle {\n%s}\n}\n",
				typeMark, b.name, b.repeat, d.more, b.size, b.serial, b.generation, b.suffix(), b.lifecycleText(at.resources[0]))
		}
		for _, b := range at.calls {
			fmt.Fprintf(&text, "module %q {\n%s\nsource = \"./below\"\nprefix = \"${var.prefix}-m%d%s\"\n}\n", b.name, b.repeat, b.serial, b.suffix())
		}
		text.WriteString(strings.Join(at.statements, "\n") + "\n")
		words := strings.NewReplacer(typeMark, d.resourceType, "SIZE", d.size, "NAME", d.name)
		written[strings.Repeat("below/", level)+"main"+extension] = words.Replace(text.String())
	}
	return written
}

// suffix leaves the first key out of a name, so that a move to it replaces nothing.
func (b *block) suffix() string {
	switch {
	case strings.HasPrefix(b.repeat, "count"):
		return `${count.index == 0 ? "" : "x"}`
	case b.repeat != "":
		return `${each.key == "a" ? "" : "x"}`
	}
	return ""
}

func (b *block) lifecycleText(watched *block) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(b.lifecycle)) {
		setting := b.lifecycle[name]
		if name == "replace_triggered_by" && (watched == b || watched.repeat == "count = 0") {
			continue
		}
		address := typeMark + "." + watched.name
		if strings.Contains(setting, "WATCHED.") {
			address += watched.lastKey()
		}
		fmt.Fprintf(&text, "%s = %s\n", name, strings.ReplaceAll(setting, "WATCHED", address))
	}
	return text.String()
}

// lastKey is that of an instance which exists.
func (b *block) lastKey() string {
	if b.repeat == "count = 2" || strings.Contains(b.repeat, "b.c") {
		return b.keys()[1]
	}
	return b.keys()[0]
}
