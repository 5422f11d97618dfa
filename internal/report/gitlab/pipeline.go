package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/report/forge"
	"github.com/gkeplan/gkeplan/internal/tree/history"
)

// ErrNoToken means that the job has no token that could comment.
var ErrNoToken = errors.New("there is no token that can comment")

// InCI reports whether this is a job of GitLab CI.
func InCI() bool { return os.Getenv("GITLAB_CI") == "true" }

// Pipeline is a merge request pipeline, as its predefined variables describe it.
type Pipeline struct {
	options      Options
	mergeRequest int
	// kind is detached, merged_result or merge_train.
	kind string
	// commit is what the pipeline checks out, and head is the author's own. They differ in a merged result.
	commit, head string
	base, branch string
	isFromFork   bool
	client       *Client
}

// ReadPipeline reads the environment. apiURL, if not empty, overrides it.
func ReadPipeline(apiURL string) (*Pipeline, error) {
	number, _ := strconv.Atoi(os.Getenv("CI_MERGE_REQUEST_IID"))
	project := os.Getenv("CI_MERGE_REQUEST_PROJECT_ID")
	if number <= 0 || project == "" {
		return nil, errors.New(`comment needs a merge request pipeline: give the job the rule if: $CI_PIPELINE_SOURCE == "merge_request_event"`)
	}
	commit := os.Getenv("CI_COMMIT_SHA")
	return &Pipeline{
		options: Options{
			Project: project, ProjectURL: os.Getenv("CI_MERGE_REQUEST_PROJECT_URL"),
			APIURL: cmp.Or(apiURL, os.Getenv("CI_API_V4_URL")), Token: strings.TrimSpace(os.Getenv("GITLAB_TOKEN")),
		},
		mergeRequest: number,
		kind:         os.Getenv("CI_MERGE_REQUEST_EVENT_TYPE"),
		commit:       commit,
		// The two _BRANCH_SHA variables are empty in a detached pipeline.
		head:       cmp.Or(os.Getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), commit),
		base:       cmp.Or(os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), os.Getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA")),
		branch:     os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
		isFromFork: cmp.Or(os.Getenv("CI_MERGE_REQUEST_SOURCE_PROJECT_ID"), project) != project,
	}, nil
}

// Base implements forge.Run.
func (p *Pipeline) Base(ctx context.Context, checkout history.Repository) (forge.Base, error) {
	if checkout == "" {
		return forge.Base{}, errors.New("the files are not in a Git checkout: set GIT_STRATEGY to clone or fetch, and use an image that has Git")
	}
	if err := checkout.Check(ctx); err != nil {
		return forge.Base{}, err
	}
	if !p.isCheckedOut(ctx, checkout) {
		return forge.Base{}, p.wrongCheckout()
	}
	wanted := p.base
	// The first parent of a train's merge holds the merge requests ahead, which have their own pipelines and comments.
	// A train that squashes or rebases has no such merge, and is compared with the target branch.
	parents, _ := checkout.HeadParents(ctx)
	if p.kind == "merge_train" && len(parents) == 2 && parents[1] == p.head {
		wanted = parents[0]
	}
	if wanted == "" {
		return forge.Base{}, errors.New("the pipeline does not name its base in CI_MERGE_REQUEST_DIFF_BASE_SHA: give --base")
	}
	commit := checkout.Commit(ctx, wanted)
	if commit == "" {
		return forge.Base{}, fmt.Errorf("the clone is too shallow to contain the base commit %s: set GIT_DEPTH: 0 in the job's variables", history.Short(wanted))
	}
	return forge.Base{Commit: commit, Label: forge.Label(p.branch, commit)}, nil
}

// isCheckedOut allows for commits that the job has made on top of the pipeline's.
func (p *Pipeline) isCheckedOut(ctx context.Context, checkout history.Repository) bool {
	return p.commit == "" || checkout.Contains(ctx, "HEAD", p.commit)
}

func (p *Pipeline) wrongCheckout() error {
	return fmt.Errorf("the checkout does not contain the pipeline's commit %s, so the plan would be of something else: "+
		"run gkeplan before any step that checks out another commit", history.Short(p.commit))
}

// Check implements forge.Run.
func (p *Pipeline) Check(ctx context.Context, given forge.Given) error {
	if !given.PlansCommit(ctx) {
		return nil
	}
	if !p.isCheckedOut(ctx, given.Checkout) {
		return p.wrongCheckout()
	}
	return given.CheckDiffers(ctx)
}

// DoubtSilence implements forge.Run.
func (p *Pipeline) DoubtSilence(ctx context.Context, given forge.Given) *plan.Gap {
	if !given.PlansCheckout() || p.isCheckedOut(ctx, given.Checkout) {
		return nil
	}
	return &plan.Gap{
		Reason: "nothing differs, but the checkout is not the merge request's, so its change may not be in the planned files",
		Remedy: "Render the files from the commit that the pipeline checks out.",
	}
}

// IsBeforePush implements forge.Run.
func (p *Pipeline) IsBeforePush(string) bool { return false }

// Target implements forge.Run.
func (p *Pipeline) Target() string { return forge.Label(p.branch, p.base) }

// Site implements forge.Run. The project that runs the pipeline, which may be a fork, is the one sure to have its commit.
func (p *Pipeline) Site() forge.Site {
	project := cmp.Or(os.Getenv("CI_PROJECT_URL"), p.options.ProjectURL)
	if project == "" {
		return ""
	}
	return forge.Site(project + "/-/blob/")
}

// Address implements forge.Run.
func (p *Pipeline) Address(_ context.Context, comment *forge.Comment, _ string) (forge.Result, error) {
	comment.PullRequest, comment.Commit, comment.RunURL = p.mergeRequest, cmp.Or(comment.Commit, p.head), os.Getenv("CI_JOB_URL")
	return "", nil
}

// Connect implements forge.Run.
func (p *Pipeline) Connect() (_ forge.Forge, err error) {
	const create = "store an access token with the api scope in the CI/CD variable GITLAB_TOKEN"
	switch token := p.options.Token; {
	case p.client != nil:
		return p.client, nil
	case token == "" && p.isFromFork:
		return nil, fmt.Errorf("%w: a fork's pipeline does not get the project's GITLAB_TOKEN", ErrNoToken)
	case token == "":
		return nil, fmt.Errorf("%w: %s, and do not mark it as protected; CI_JOB_TOKEN cannot write comments", ErrNoToken, create)
	case token == os.Getenv("CI_JOB_TOKEN"):
		return nil, fmt.Errorf("%w: GITLAB_TOKEN is the job's own CI_JOB_TOKEN, which cannot write comments, so %s", ErrNoToken, create)
	}
	if p.client, err = NewClient(p.options); err != nil {
		return nil, err
	}
	return p.client, nil
}

// IsExpected reports whether a failure to comment is normal for this pipeline, and so should not fail the job.
// A fork may have a GITLAB_TOKEN of its own, which the parent project need not accept.
func (p *Pipeline) IsExpected(err error) bool {
	failure, isFailure := errors.AsType[*forge.Failure](err)
	isDenied := isFailure && advice[failure.Status] != ""
	return errors.Is(err, ErrNoToken) || p.isFromFork && isDenied
}
