package config

import (
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Excludes reports whether a file or folder, or a folder above it, is excluded.
func (c *Config) Excludes(name string) bool {
	if len(c.Exclude) == 0 {
		return false
	}
	name, within := c.local(name)
	for ; within && name != "."; name = path.Dir(name) {
		if slices.ContainsFunc(c.Exclude, func(glob string) bool { return matches(glob, name) }) {
			return true
		}
	}
	return false
}

// Declares reports whether a folder is declared as a unit.
func (c *Config) Declares(dir string) bool {
	dir, within := c.local(dir)
	return within && slices.ContainsFunc(c.Units, func(unit Unit) bool { return matches(unit.Path, dir) })
}

// IsTemplate reports whether a folder, or one above it, is declared a template.
func (c *Config) IsTemplate(dir string) bool {
	for dir, within := c.local(dir); within; dir = path.Dir(dir) {
		if slices.ContainsFunc(c.Units, func(unit Unit) bool { return unit.Template && matches(unit.Path, dir) }) {
			return true
		}
		within = dir != "."
	}
	return false
}

// Covers reports whether an entry of Units names a folder.
func (c *Config) Covers(unit Unit, dir string) bool {
	dir, within := c.local(dir)
	return within && matches(unit.Path, dir)
}

// WithUnitsOf returns the config with the units that only another declares. To declare a unit, or to stop
// doing so, deploys nothing: so each revision is read with the units of both.
func (c *Config) WithUnitsOf(other *Config) *Config {
	merged := *c
	merged.Units = slices.Clone(c.Units)
	for _, theirs := range other.Units {
		isSame := func(ours Unit) bool { return ours.Path == theirs.Path && ours.Release == theirs.Release }
		if !slices.ContainsFunc(c.Units, isSame) {
			merged.Units = append(merged.Units, theirs)
		}
	}
	return &merged
}

// SettingsFor returns the settings of the unit in a folder. A deeper folder's entry goes over that of a
// folder above it, and a later entry over an earlier one.
func (c *Config) SettingsFor(dir string) Settings {
	var settings Settings
	for dir, within := c.local(dir); within; dir = path.Dir(dir) {
		for _, unit := range slices.Backward(c.Units) {
			// A release's settings are its own, and not those of the chart's other releases.
			if unit.Release == "" && matches(unit.Path, dir) {
				settings = settings.Over(unit.Settings)
			}
		}
		within = dir != "."
	}
	return settings.Over(c.Settings)
}

func matches(glob, name string) bool {
	glob = path.Clean("./" + glob)
	if name == "." {
		return glob == "."
	}
	return doublestar.MatchUnvalidated(glob, name)
}
