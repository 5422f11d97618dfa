package cases

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dlclark/regexp2"

	"github.com/gkeplan/gkeplan/internal/plan"
)

// situation is a want.json.
type situation struct {
	Args, Changes, Sends, Shows, Omits []string
	Findings, Never                    []pattern
	Gap, OrGap                         bool
}

// pattern describes findings: their least severity, a regular expression for their words, and the end of their file.
type pattern struct {
	Severity   plan.Severity
	Says, File string
}

func (p pattern) matches(f plan.Finding) bool {
	words := strings.Join([]string{f.Rule.String(), f.Resource, f.Field, f.Message, f.Remedy}, " ")
	isNewAndSevere := !f.Preexisting && f.Severity.Rank() >= p.Severity.Rank()
	return isNewAndSevere && strings.HasSuffix(f.File, p.File) && finds(p.Says, words)
}

// finds takes expressions that look ahead, which package regexp does not.
func finds(expression, text string) bool {
	found, _ := regexp2.MustCompile(expression, regexp2.None).MatchString(text) // only a timeout is an error
	return found
}

func TestSituations(t *testing.T) {
	each(t, "*/*.txtar", holding("want.json"), func(t *testing.T, file string) error {
		var want situation
		repository := commitBoth(t, unpack(t, file, "want.json", &want))
		args := append([]string{"--base", "main"}, want.Args...)
		result := planIn(t, repository, args...)
		for _, unwanted := range want.Never {
			if i := slices.IndexFunc(result.Findings, unwanted.matches); i >= 0 {
				return fmt.Errorf("a false finding: %+v", result.Findings[i])
			}
		}
		if want.OrGap && len(result.Incomplete) > 0 {
			return nil
		}
		if len(want.Shows)+len(want.Omits) == 0 {
			return want.checkPlan(result)
		}
		comment := output(t, repository, binary, append([]string{"plan", "--output", "markdown"}, args...)...)
		return errors.Join(want.checkPlan(result), want.checkComment(string(comment)))
	})
}

// commitBoth makes a repository with base/ on main, and head/ on the branch that is checked out.
func commitBoth(t *testing.T, dir string) string {
	repository := filepath.Join(dir, "repository") // a case's arguments name files beside it
	must(t, os.Mkdir(repository, 0o755))
	git := func(args ...string) { output(t, repository, "git", args...) }
	git("init", "--initial-branch=main")
	git("remote", "add", "origin", "https://git.example.com/acme/platform.git")
	for _, side := range []string{"base", "head"} {
		if side == "head" {
			git("switch", "--create", "change")
			git("rm", "-r", "--ignore-unmatch", ".")
		}
		must(t, os.MkdirAll(filepath.Join(dir, side), 0o755))
		must(t, os.CopyFS(repository, os.DirFS(filepath.Join(dir, side))))
		git("add", "--all")
		git("commit", "--allow-empty", "--message", side)
	}
	return repository
}

func (want situation) checkPlan(result *plan.Plan) error {
	if want.Gap != (len(result.Incomplete) > 0) {
		return fmt.Errorf("the gaps are %+v", result.Incomplete)
	}
	var changes []string
	var sent strings.Builder
	encoder := json.NewEncoder(&sent)
	encoder.SetEscapeHTML(false)
	for _, r := range result.Resources {
		_ = encoder.Encode(r.Calls) // they came from JSON
		if r.Action != plan.NoAction {
			changes = append(changes, fmt.Sprint(r.Action, " ", r.ID))
		}
	}
	slices.Sort(changes)
	slices.Sort(want.Changes)
	if want.Changes != nil && !slices.Equal(changes, want.Changes) {
		return fmt.Errorf("got %q, want %q", changes, want.Changes)
	}
	for _, text := range want.Sends {
		if !strings.Contains(sent.String(), text) {
			return fmt.Errorf("no call holds %s: %s", text, &sent)
		}
	}
	for _, wanted := range want.Findings {
		if !slices.ContainsFunc(result.Findings, wanted.matches) {
			return fmt.Errorf("no finding is like %+v: %+v", wanted, result.Findings)
		}
	}
	return nil
}

var folded = regexp.MustCompile(`(?s)</summary>.*?</details>`)

func (want situation) checkComment(comment string) error {
	for _, expression := range want.Shows {
		if !finds(expression, folded.ReplaceAllString(comment, "")) {
			return fmt.Errorf("the comment does not show %s unfolded:\n%s", expression, comment)
		}
	}
	for _, expression := range want.Omits {
		if finds(expression, comment) {
			return fmt.Errorf("the comment holds %s:\n%s", expression, comment)
		}
	}
	return nil
}
