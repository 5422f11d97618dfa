package run

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/gkeplan/gkeplan/internal/check"
	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/source"
	"github.com/gkeplan/gkeplan/internal/terraform"
)

// terraformState names the base of a run that has only Terraform's plans to compare with.
const terraformState = "Terraform state"

func terraformWork(pair *source.Pair, cfg *config.Config, options Options) (check.Work, error) {
	settings := terraform.Options{Config: cfg, Settings: options.Settings, EnvironmentProject: cmp.Or(
		os.Getenv("GOOGLE_PROJECT"), os.Getenv("GOOGLE_CLOUD_PROJECT"), os.Getenv("GCLOUD_PROJECT"), os.Getenv("CLOUDSDK_CORE_PROJECT"))}
	if options.Staged {
		// Without a base this starts no process, so there is nothing to cancel.
		disk, err := source.Open(context.Background(), source.Options{Dir: pair.Root})
		if err != nil {
			return check.Work{}, err
		}
		defer disk.Close()
		settings.WorkTree = disk.Head
	}
	for _, name := range options.TerraformPlans {
		data, err := options.read(name)
		if err != nil {
			return check.Work{}, fmt.Errorf("%s: %w", name, err)
		}
		if name == "-" {
			name = source.Stdin
		}
		file, err := terraform.ParsePlan(name, data)
		if err != nil {
			return check.Work{}, err
		}
		settings.Plans = append(settings.Plans, file)
	}
	return terraform.Work(pair, settings), nil
}

func (o Options) read(name string) ([]byte, error) {
	if name == "-" && o.Stdin != nil {
		return source.ReadAll(o.Stdin)
	}
	return source.ReadFile(o.path(name))
}
