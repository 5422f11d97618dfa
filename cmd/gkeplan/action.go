package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/report/forge"
	"github.com/gkeplan/gkeplan/internal/report/github"
	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

func newActionCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "action [PATH...]",
		Short: "Run as a step of GitHub Actions",
		Long: `Run as a step of GitHub Actions: find the event's base, plan, and report in the log, annotations,
the step summary, outputs and a pull request comment. The inputs of action.yml come from INPUT_ variables.`,
	}
	flags := addPlanFlags(cmd).addBase(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		step := actionStep{cmd: cmd, flags: flags}
		err := step.run(append(paths, github.InputLines("paths")...))
		_, silent := errors.AsType[exitCode](err)
		if err != nil && !silent {
			github.Announce(cmd.OutOrStdout(), plan.Error, err.Error())
		}
		return err
	}
	return cmd
}

// actionStep is one run of the action.
type actionStep struct {
	cmd      *cobra.Command
	flags    *planFlags
	event    *github.Run
	checkout checkout
	comments bool
	to       destination
}

func (s *actionStep) run(paths []string) (err error) {
	if s.event, err = github.ReadRun(github.Options{Token: github.Input("token")}); err != nil {
		return err
	}
	s.to.run, s.checkout = s.event, findCheckout(paths)
	if err := s.readInputs(); err != nil {
		return s.fail(err)
	}
	result, err := s.flags.planRun(s.cmd, s.event, paths, github.Input("plan-file"))
	if err != nil {
		return s.fail(err)
	}
	s.allowByLabel(result)
	s.to.report(result)
	if err := errors.Join(s.writeResults(result), s.publish()); err != nil {
		return err
	}
	return s.flags.exit(result)
}

// fail reports that no plan could be made, and stores that as a plan for a later workflow to post.
func (s *actionStep) fail(cause error) error {
	failure := failedPlan(s.event, cause)
	s.allowByLabel(failure)
	s.to.report(failure)
	planFile, err := savePlan(failure, "json")
	if err == nil {
		err = github.WriteOutputs(map[string]string{"plan-file": planFile, "is-complete": "false"})
	}
	return errors.Join(cause, err, s.publish())
}

func (s *actionStep) allowByLabel(result *plan.Plan) {
	queued := s.event.Queued(s.cmd.Context(), s.checkout.Repository)
	if len(queued) == 0 && !s.event.HasPullRequest() {
		return
	}
	if err := s.to.allowByLabel(s.cmd.Context(), result, queued); err != nil {
		github.Announce(s.cmd.OutOrStdout(), plan.Warning, err.Error())
	}
}

// flagInputs are the inputs that are flags of the same name.
var flagInputs = []string{
	"base", "exact-base", "config", "apply-mode", "kcc-version", "fail-on", "require-complete", "allow-delete",
	"terraform-plan", "live", "live-file", "live-fallback",
}

// readInputs leaves alone a flag that the command line has set.
func (s *actionStep) readInputs() (err error) {
	s.to.Key, s.to.label = github.Input("comment-key"), github.Input("allow-delete-label")
	if s.comments, err = strconv.ParseBool(cmp.Or(github.Input("comment"), "true")); err != nil {
		return errors.New("input comment: it must be true or false")
	}
	if s.flags.FetchInCI, err = optionalBool(github.Input("fetch")); err != nil {
		return fmt.Errorf("input fetch: %w", err)
	}
	flags := s.cmd.Flags()
	for _, name := range flagInputs {
		if flags.Changed(name) {
			continue
		}
		for _, value := range github.InputLines(name) {
			if err := flags.Set(name, value); err != nil {
				return fmt.Errorf("input %s: %w", name, err)
			}
		}
	}
	return nil
}

// writeResults writes the log, the annotations, the JSON and SARIF files and the outputs.
func (s *actionStep) writeResults(result *plan.Plan) error {
	log := s.cmd.OutOrStdout()
	if err := writePlanAs(log, result, "text", true); err != nil {
		return err
	}
	rooted := s.withPathsFromRoot(result)
	github.Annotate(log, rooted.Findings)
	github.AnnotateGaps(log, rooted)

	planFile, planErr := savePlan(result, "json")
	sarifFile, sarifErr := savePlan(rooted, "sarif")
	if err := errors.Join(planErr, sarifErr); err != nil {
		return err
	}
	outputs := map[string]string{
		"has-changes":    strconv.FormatBool(result.HasChanges()),
		"is-destructive": strconv.FormatBool(result.IsDestructive()),
		"is-complete":    strconv.FormatBool(!result.Failed && len(result.Incomplete) == 0),
		"plan-file":      planFile,
		"sarif-file":     sarifFile,
	}
	maps.Copy(outputs, costOutputs(result))
	return github.WriteOutputs(outputs)
}

// costOutputs gives the change in cost as a number only where that is all of it.
func costOutputs(result *plan.Plan) map[string]string {
	cost, _ := result.CostDifference()
	low, high := strconv.FormatFloat(cost.Min, 'f', 2, 64), strconv.FormatFloat(cost.Max, 'f', 2, 64)
	unpriced := result.Unpriced()
	if result.Failed || len(result.Incomplete) > 0 {
		unpriced = append(unpriced, "what the plan could not see")
	}
	outputs := map[string]string{
		"cost-change-min": low, "cost-change-max": high, "known-cost-change-min": low, "known-cost-change-max": high,
		"cost-is-total": strconv.FormatBool(len(unpriced) == 0), "unpriced": output.Line(strings.Join(unpriced, "; ")),
	}
	if len(unpriced) > 0 {
		outputs["cost-change-min"], outputs["cost-change-max"] = "unpriced", "unpriced"
	}
	return outputs
}

// withPathsFromRoot returns a plan whose findings and gaps name files as GitHub does.
func (s *actionStep) withPathsFromRoot(result *plan.Plan) *plan.Plan {
	rooted := *result
	rooted.Findings, rooted.Incomplete = slices.Clone(result.Findings), slices.Clone(result.Incomplete)
	fromRoot := func(file *string) {
		if *file != "" {
			*file = s.checkout.fromRoot(*file)
		}
	}
	for i := range rooted.Findings {
		fromRoot(&rooted.Findings[i].File)
	}
	rooted.Unread = slices.Clone(result.Unread)
	for i := range rooted.Unread {
		fromRoot(&rooted.Unread[i].File)
	}
	for i := range rooted.Incomplete {
		fromRoot(&rooted.Incomplete[i].File)
	}
	return &rooted
}

// savePlan writes plan.json or plan.sarif in a folder of its own, since a job may run the action twice.
func savePlan(result *plan.Plan, format string) (file string, err error) {
	var data bytes.Buffer
	if err := writePlan(&data, result, format); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(os.Getenv("RUNNER_TEMP"), "gkeplan-")
	if err != nil {
		return "", err
	}
	file = filepath.Join(dir, "plan."+format)
	return file, source.WriteFile(file, data.Bytes())
}

// publish writes the summary before the comment, so that the report survives a refusal.
func (s *actionStep) publish() error {
	if err := github.WriteSummary(s.to.Report); err != nil {
		return err
	}
	if !s.comments || !s.event.HasPullRequest() {
		return nil
	}
	address, err := s.to.post(s.cmd.Context(), s.cmd.OutOrStdout())
	if errors.Is(err, forge.ErrRefused) || errors.Is(err, github.ErrAmbiguous) {
		github.Announce(s.cmd.OutOrStdout(), plan.Warning, "The plan is in the job summary only: "+err.Error())
		return nil
	}
	return errors.Join(err, github.WriteOutputs(map[string]string{"comment-url": address}))
}
