// Package run does the whole job, from paths to a plan, for the commands, the action and the function.
package run

import (
	"io"
	"time"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gke/live"
)

// Options say what to plan.
type Options struct {
	// Dir is the working directory. Empty means the process's own.
	Dir string
	// Paths are files and folders, or "-" for Stdin. None means ".".
	Paths []string
	Stdin io.Reader
	// Base is a Git revision or a folder. Without one the files are linted.
	Base string
	// ExactBase compares with the revision itself, and not with the last commit that it shares with the head.
	ExactBase bool
	// BaseLabel is shown in place of Base, if set.
	BaseLabel string
	// Staged reads Git's index in place of the working tree.
	Staged bool
	// Short lets a plan leave out what the change cannot reach, and so the findings that the base had there.
	Short bool
	// Fetch fills the cache of remote sources.
	Fetch bool
	// FetchInCI is the fetch input of the action or of the GitLab template, and nil elsewhere.
	FetchInCI *bool
	// RequireComplete makes a gap fail the run.
	RequireComplete bool
	// ConfigFile replaces the search for .gkeplan.yaml.
	ConfigFile string
	// Settings and AllowDelete come from flags, and go over or beside the config's.
	Settings    config.Settings
	AllowDelete []string
	// TerraformPlans are outputs of terraform show -json.
	TerraformPlans []string
	// LiveFile holds prior state. Live, if not nil, reads it from GKE.
	LiveFile string
	Live     *live.Options
	// Now is the only clock that planning reads.
	Now time.Time
}
