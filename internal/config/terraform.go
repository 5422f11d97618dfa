package config

import "path"

// TerraformUnit says which values go with a root module.
type TerraformUnit struct {
	// VarFiles are given with -var-file, in order. Their paths start at the root module.
	VarFiles  []string `json:"varFiles,omitempty"`
	Workspace string   `json:"workspace,omitempty"`
}

func (c *Config) terraformKeys(unit *TerraformUnit) map[string]reader {
	return map[string]reader{
		"varFiles":  listOf(c, &unit.VarFiles, anyText),
		"workspace": anyText(&unit.Workspace),
	}
}

// Deployments returns the entries that say which values go with the root module in a folder, and the name
// of the file that holds them. Each entry is one deployment.
func (c *Config) Deployments(dir string) (units []Unit, file string) {
	dir, within := c.local(dir)
	for _, unit := range c.Units {
		statesValues := unit.VarFiles != nil || unit.Workspace != ""
		if within && statesValues && matches(unit.Path, dir) {
			units = append(units, unit)
		}
	}
	return units, path.Join(c.Dir, path.Base(c.file))
}
