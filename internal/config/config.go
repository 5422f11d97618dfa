// Package config defines the one config object, read from .gkeplan.yaml or given to the function.
package config

import (
	"cmp"
	"fmt"

	"github.com/gkeplan/gkeplan/internal/plan"
)

// The identity of the config object.
const (
	APIVersion = "gkeplan.dev/v1"
	Kind       = "Config"
)

// ApplyMode is how manifests reach the Kubernetes API server. Empty means not stated, which is
// planned as server-side.
type ApplyMode string

// The apply modes.
const (
	ServerSide ApplyMode = "server-side"
	ClientSide ApplyMode = "client-side"
)

// Settings describe how one unit is deployed. Empty values are not stated.
type Settings struct {
	ApplyMode ApplyMode `json:"applyMode,omitempty"`
	// KCCVersion is a Config Connector release, such as 1.155.
	KCCVersion string `json:"kccVersion,omitempty"`
	// Project is for objects whose project the files do not give.
	Project string `json:"project,omitempty"`
	// Namespace is for objects that have none.
	Namespace string `json:"namespace,omitempty"`
	// Cluster is the one that its workloads run on: a name, or projects/P/locations/L/clusters/NAME.
	Cluster string `json:"cluster,omitempty"`
}

// Over returns the settings, with those that are not stated taken from defaults.
func (s Settings) Over(defaults Settings) Settings {
	return Settings{
		ApplyMode:  cmp.Or(s.ApplyMode, defaults.ApplyMode),
		KCCVersion: cmp.Or(s.KCCVersion, defaults.KCCVersion),
		Project:    cmp.Or(s.Project, defaults.Project),
		Namespace:  cmp.Or(s.Namespace, defaults.Namespace),
		Cluster:    cmp.Or(s.Cluster, defaults.Cluster),
	}
}

// Config is what a team states once for a repository.
type Config struct {
	// Settings are the defaults for every unit.
	Settings
	// RuleSets turns on the opt-in sets.
	RuleSets []string `json:"ruleSets,omitempty"`
	// Severities maps a rule to error, warning, info or off.
	Severities map[string]plan.Severity `json:"severities,omitempty"`
	// Exclude holds globs of paths that are not read.
	Exclude []string `json:"exclude,omitempty"`
	Units   []Unit   `json:"units,omitempty"`
	// AllowDelete holds the resources, as ID or unit:ID, whose deletion is no error.
	AllowDelete []string `json:"allowDelete,omitempty"`
	Policies    []Policy `json:"policies,omitempty"`
	// Repositories holds more addresses by which syncs name this repository.
	Repositories []string `json:"repositories,omitempty"`
	// RequireComplete makes a gap fail the run.
	RequireComplete bool `json:"requireComplete,omitempty"`
	Fetching
	Costing
	Function

	// Dir names the folder from which globs start, as package source names it. Empty is the root.
	Dir string `json:"-"`

	// Name is the source tree's name for the file, or "" if it lies in none.
	Name string `json:"-"`

	// base is the base revision's config, if that is another.
	base  *Config
	file  string
	lines map[string]int
}

// Function holds what the KRM function is told in place of flags.
type Function struct {
	// Base is a Git revision.
	Base string `json:"base,omitempty"`
	// Path is the package's folder, for where the function cannot tell.
	Path string `json:"path,omitempty"`
	// FailOn is error, warning or never.
	FailOn plan.Severity `json:"failOn,omitempty"`
	// WritePlan adds the plan to the package as a local-config object.
	WritePlan bool `json:"writePlan,omitempty"`
}

// Errorf returns an error that starts with the file and line of a key such as ruleSets[0],
// severities.update-loop or policies[1].require.
func (c *Config) Errorf(key, format string, args ...any) error {
	return errorAt(cmp.Or(c.file, "config"), c.lines[key], fmt.Errorf(format, args...))
}

func errorAt(file string, line int, err error) error {
	if line == 0 {
		return fmt.Errorf("%s: %w", file, err)
	}
	return fmt.Errorf("%s:%d: %w", file, line, err)
}

// Unit declares the folders that match a glob as deployment units.
type Unit struct {
	Path string `json:"path"`
	// Template means that what is in and below the folders runs nowhere.
	Template bool `json:"template,omitempty"`
	Settings
	HelmUnit
	TerraformUnit
}

// HelmUnit makes a unit one release of the chart in its folder.
type HelmUnit struct {
	// Release is its name.
	Release string `json:"release,omitempty"`
	// Values are files, from the config's folder, in the order of helm's -f.
	Values []string `json:"values,omitempty"`
}

// Policy is a team's own rule.
type Policy struct {
	Name string `json:"name"`
	// Match, if given, selects the resources; Require must then be true of each. Both are CEL.
	Match    string        `json:"match,omitempty"`
	Require  string        `json:"require"`
	Severity plan.Severity `json:"severity,omitempty"`
	Message  string        `json:"message"`
	Remedy   string        `json:"remedy,omitempty"`
}
