package main

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/report/github"
	"github.com/gkeplan/gkeplan/internal/report/gitlab"
	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

func newCommentCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "comment [PATH...] [--base REV|DIR | --plan-file FILE]",
		Short: "Post a plan on a GitHub pull request or a GitLab merge request",
		Long: `Post a plan on a pull request or a merge request, or edit the comment of an earlier run.

On GitHub the token comes from GITHUB_TOKEN or GH_TOKEN. In GitHub Actions the base, the repository,
the pull request and the API's address come from the environment too.

In a GitLab merge request pipeline the token comes from GITLAB_TOKEN, and all else from the predefined
variables. The plan is printed too. Without a token, as in a fork, it is only printed.

The exit status is the plan's. If a token is given and the comment cannot be written, or if there is no
token on GitHub, the plan is printed and the status is 2.`,
		Example: "  gkeplan comment --base origin/main --repo acme/platform --pr 7\n  gkeplan comment --plan-file plan.json --key prod",
	}
	c := &commenter{cmd: cmd, flags: addPlanFlags(cmd).addBase(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&c.planFile, "plan-file", "", "post the `FILE` that plan --output json wrote, or - for standard input")
	flags.StringVar(&c.options.Repository, "repo", "", "the GitHub repository, as `OWNER/NAME` (default $GITHUB_REPOSITORY)")
	flags.IntVar(&c.to.PullRequest, "pr", 0, "the GitHub pull request's `NUMBER`")
	flags.StringVar(&c.to.Commit, "commit", "", "write nothing unless this `SHA` is still the pull request's head")
	flags.StringVar(&c.to.Key, "key", "default", "a `NAME` that tells apart several plans on one pull request")
	flags.StringVar(&c.options.APIURL, "api-url", "", "the `URL` of the REST API (default $GITHUB_API_URL or github.com's; $CI_API_V4_URL on GitLab)")
	flags.StringVar(&c.to.label, "allow-delete-label", "", "a `LABEL` that allows the deletions which the comment showed when it was added")
	flags.StringVar(&c.codeQualityFile, "code-quality", "", "also write the findings to a `FILE`, as a GitLab Code Quality report")
	cmd.MarkFlagsMutuallyExclusive("plan-file", "base")
	cmd.RunE = func(_ *cobra.Command, paths []string) error { return c.run(paths) }
	return cmd
}

// commenter is one run of the comment command.
type commenter struct {
	cmd                       *cobra.Command
	flags                     *planFlags
	planFile, codeQualityFile string
	options                   github.Options
	to                        destination
	// pipeline is nil unless the comment goes to GitLab.
	pipeline *gitlab.Pipeline
}

func (c *commenter) run(paths []string) error {
	if err := c.chooseForge(); err != nil {
		return err
	}
	if c.planFile != "" && len(paths) > 0 {
		return errors.New("give paths to plan or --plan-file, not both")
	}
	result, planErr := c.flags.planRun(c.cmd, c.to.run, paths, c.planFile)
	if planErr != nil {
		result = failedPlan(c.to.run, planErr)
	}
	if err := c.to.allowByLabel(c.cmd.Context(), result, nil); err != nil {
		c.warn(err)
	}
	c.to.report(result)
	publish := c.publishOnGitHub
	if c.pipeline != nil {
		publish = c.publishOnGitLab
	}
	if err := errors.Join(planErr, c.writeCodeQuality(result), publish(result, planErr == nil)); err != nil {
		return err
	}
	return c.flags.exit(result)
}

// chooseForge lets --pr mean GitHub anywhere, since GitLab CI can also build a repository that is on GitHub.
func (c *commenter) chooseForge() (err error) {
	if gitlab.InCI() && c.to.PullRequest <= 0 {
		c.pipeline, err = gitlab.ReadPipeline(c.options.APIURL)
		c.to.run = c.pipeline
		return err
	}
	run, err := github.ReadRun(c.options)
	if err != nil {
		return err
	}
	if c.to.PullRequest <= 0 && !run.HasPullRequest() {
		return errors.New("comment needs a pull request: give --pr, or run it in a GitLab merge request pipeline")
	}
	c.to.run = run
	return nil
}

// publishOnGitHub prints the plan only if the comment could not be written.
func (c *commenter) publishOnGitHub(result *plan.Plan, isPlanned bool) error {
	_, err := c.to.post(c.cmd.Context(), c.cmd.OutOrStdout())
	if err != nil && isPlanned {
		return errors.Join(err, writePlan(c.cmd.OutOrStdout(), result, "markdown"), github.WriteSummary(c.to.Report))
	}
	return err
}

// publishOnGitLab always prints the plan, because the comment links to the job's log as the full report.
func (c *commenter) publishOnGitLab(result *plan.Plan, isPlanned bool) error {
	if isPlanned {
		if err := writePlanAs(c.cmd.OutOrStdout(), result, "text", true); err != nil {
			return err
		}
	}
	_, err := c.to.post(c.cmd.Context(), c.cmd.OutOrStdout())
	if c.pipeline.IsExpected(err) {
		c.warn(fmt.Errorf("no comment was posted: %w", err))
		return nil
	}
	return err
}

func (c *commenter) writeCodeQuality(result *plan.Plan) error {
	if c.codeQualityFile == "" {
		return nil
	}
	var report bytes.Buffer
	if err := writePlan(&report, result, "codequality"); err != nil {
		return err
	}
	return source.WriteFile(c.codeQualityFile, report.Bytes())
}

func (c *commenter) warn(err error) {
	fmt.Fprintln(c.cmd.ErrOrStderr(), "gkeplan:", output.Line(err.Error()))
}
