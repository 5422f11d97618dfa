package migrate

import (
	"errors"
	"slices"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/edit"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

const (
	configName = ".gkeplan.yaml"
	// emptyConfig has what keeps kpt and the sync tools from refusing or applying it, should they read its folder.
	emptyConfig = "apiVersion: " + config.APIVersion + "\nkind: " + config.Kind + "\nmetadata:\n  name: gkeplan\n" +
		"  annotations:\n    " + krm.LocalConfig + ": \"true\"\n"
)

// missingAllowances returns the allowDelete entries that a step needs for the deletions which the tasks are about.
// Any other deletion stays an error.
func (r *route) missingAllowances(p *plan.Plan, stage stage) []string {
	var entries []string
	for _, f := range p.Findings {
		isMeant := slices.ContainsFunc(r.tasks, func(t *Task) bool {
			return t.old == key{f.Unit, f.Resource} && (t.purpose == deleting || t.purpose == swapping && stage == removing)
		})
		if f.Rule != ruleid.Deletion || f.Severity != plan.Error || !isMeant {
			continue
		}
		// An entry stays in the config, so it must not come to cover the same name in another unit.
		hasNamesake := slices.ContainsFunc(r.now.all(), func(d *declaration) bool { return d.id == f.Resource && d.unit != f.Unit })
		if hasNamesake {
			entries = append(entries, f.Unit+":"+f.Resource)
		} else {
			entries = append(entries, f.Resource)
		}
	}
	return entries
}

// allow adds entries to allowDelete, in a new config at the root if there is none.
func (r *route) allow(v *version, entries []string) (*version, error) {
	name, files := v.config.Name, v.files
	if name == "" && r.options.ConfigFile != "" {
		return nil, errors.New("the config is not in the repository, so no patch can allow the deletion: give --allow-delete " + entries[0])
	}
	if name == "" {
		name = configName
		files = taking(files, source.Overlay{name: []byte(emptyConfig)}, []string{name})
	}
	for _, entry := range entries {
		var err error
		if files, err = r.appendItem(files, name, "allowDelete", entry); err != nil {
			return nil, err
		}
	}
	return r.open(files)
}

// appendItem adds to a list at the top of a YAML file.
func (m *migrator) appendItem(files source.Overlay, name, list string, item any) (source.Overlay, error) {
	d := m.draft(files)
	file, err := d.yaml(name)
	if err != nil {
		return nil, err
	}
	var splice edit.Splice
	if splice, err = file.AppendItem(list, item); err != nil {
		return nil, d.in(name, err)
	}
	d.add(name, splice)
	return d.files()
}
