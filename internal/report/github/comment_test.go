package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gkeplan/gkeplan/internal/report/forge"
	"github.com/gkeplan/gkeplan/internal/report/github/githubtest"
)

const marker = "<!-- gkeplan:default -->"

const head = "1111111111111111111111111111111111111111"

// start returns a client that records its waits in place of sleeping.
func start(t *testing.T, state githubtest.State) (*githubtest.Server, *Client, *[]time.Duration) {
	t.Helper()
	state.Head = head
	server := githubtest.Start(t, state)
	client, err := NewClient(Options{Repository: githubtest.Repository, Token: githubtest.Token + "\n", APIURL: server.APIURL + "/"})
	if err != nil {
		t.Fatal(err)
	}
	var waits []time.Duration
	client.Sleep = func(_ context.Context, wait time.Duration) error {
		waits = append(waits, wait)
		return nil
	}
	return server, client, &waits
}

func saying(text string) forge.Comment {
	return forge.Comment{PullRequest: githubtest.PullRequest, Commit: head, Report: func(int) string { return text }}
}

func post(t *testing.T, client *Client, comment forge.Comment, want forge.Result) {
	t.Helper()
	if got, _, err := forge.Post(t.Context(), client, comment); got != want || err != nil {
		t.Fatalf("Post = %q, %v; want %q", got, err, want)
	}
}

func wantBodies(t *testing.T, comments []githubtest.Comment, parts ...string) {
	t.Helper()
	if !slices.EqualFunc(comments, parts, func(c githubtest.Comment, part string) bool { return strings.Contains(c.Body, part) }) {
		t.Fatalf("comments = %+v; want ones that hold %q", comments, parts)
	}
}

func TestOneCommentPerKey(t *testing.T) {
	for _, login := range []string{githubtest.Bot, "deployer[bot]", "a-user"} {
		t.Run(login, func(t *testing.T) {
			server, client, _ := start(t, githubtest.State{Login: login})
			keyed := saying("other")
			keyed.Key = "prod --> x"
			post(t, client, saying("first"), forge.Created)
			post(t, client, keyed, forge.Created)
			post(t, client, saying("second"), forge.Edited)
			post(t, client, saying("second"), forge.Unchanged)
			wantBodies(t, server.State().Comments, "second", "<!-- gkeplan:prod+-%2D%3E+x -->\nother")
		})
	}
}

func TestFindsItsOwnCommentAcrossPages(t *testing.T) {
	comments := slices.Repeat([]githubtest.Comment{{Author: "reviewer", Body: "looks fine"}}, 230)
	comments = append(comments,
		githubtest.Comment{Author: githubtest.Bot, Body: marker + "\nold"},
		githubtest.Comment{Author: "github-actions", Body: marker + "\npasted"},
		githubtest.Comment{Author: githubtest.Bot, Body: "another tool quotes " + marker},
		githubtest.Comment{Author: githubtest.Bot, Body: marker + "\nhidden", Minimised: true})
	server, client, _ := start(t, githubtest.State{Comments: comments})
	post(t, client, saying("new"), forge.Edited)
	wantBodies(t, server.State().Comments[230:], "new", "pasted", "quotes", "hidden")
}

func TestAQuietReportOnlyEdits(t *testing.T) {
	server, client, _ := start(t, githubtest.State{})
	quiet := saying("no changes")
	quiet.OnlyEdit = true
	post(t, client, quiet, forge.NotNeeded)
	wantBodies(t, server.State().Comments)
	post(t, client, saying("changes"), forge.Created)
	post(t, client, quiet, forge.Edited)
	wantBodies(t, server.State().Comments, "no changes")
}

func TestAnOutdatedRunWritesNothing(t *testing.T) {
	server, client, _ := start(t, githubtest.State{})
	post(t, client, saying("newer"), forge.Created)
	old := saying("older")
	old.Commit = "2222222"
	post(t, client, old, forge.Outdated)

	// The pull request moves on while a run waits to try again.
	server.Change(func(s *githubtest.State) { s.Faults = []githubtest.Fault{{Request: "PATCH", Status: 502}} })
	client.Sleep = func(context.Context, time.Duration) error {
		server.Change(func(s *githubtest.State) { s.Head = "3333333" })
		return nil
	}
	post(t, client, saying("overtaken"), forge.Outdated)
	wantBodies(t, server.State().Comments, "newer")
}

func TestRetriesPostOnce(t *testing.T) {
	const create = "POST /api/v3"
	type faults = []githubtest.Fault
	type header = map[string]string
	for name, test := range map[string]struct {
		faults faults
		waits  []time.Duration
	}{
		"server errors":          {faults{{Request: "GET", Status: 500}, {Request: "GET", Status: 503}}, []time.Duration{time.Second, 2 * time.Second}},
		"write fails":            {faults{{Request: create, Status: 502}}, []time.Duration{time.Second}},
		"write lands, then 502":  {faults{{Request: create, Status: 502, Lands: true}}, []time.Duration{time.Second}},
		"write lands, no answer": {faults{{Request: create, Lands: true}}, []time.Duration{time.Second}},
		"429 with retry-after":   {faults{{Request: create, Status: 429, Header: header{"Retry-After": "7"}}}, []time.Duration{7 * time.Second}},
		"403 with retry-after":   {faults{{Request: "GET", Status: 403, Header: header{"Retry-After": "3"}}}, []time.Duration{3 * time.Second}},
		"reset has passed":       {faults{{Request: "GET", Status: 403, Header: header{"X-Ratelimit-Remaining": "0", "X-Ratelimit-Reset": "1"}}}, []time.Duration{time.Second}},
		"secondary limit": {
			slices.Repeat(faults{{Request: create, Status: 403, Message: "You have exceeded a secondary rate limit"}}, 2),
			[]time.Duration{time.Minute, 2 * time.Minute}},
	} {
		t.Run(name, func(t *testing.T) {
			server, client, waits := start(t, githubtest.State{Faults: test.faults})
			post(t, client, saying("plan"), forge.Created)
			wantBodies(t, server.State().Comments, "plan")
			if !slices.Equal(*waits, test.waits) {
				t.Errorf("waited %v, want %v", *waits, test.waits)
			}
		})
	}
}

func limitedFor(duration time.Duration) githubtest.Fault {
	return githubtest.Fault{Status: http.StatusForbidden, Header: map[string]string{
		"X-Ratelimit-Remaining": "0", "X-Ratelimit-Reset": strconv.FormatInt(time.Now().Add(duration).Unix(), 10)}}
}

func TestWaitsForTheLimitToReset(t *testing.T) {
	_, client, waits := start(t, githubtest.State{Faults: []githubtest.Fault{limitedFor(4 * time.Minute)}})
	post(t, client, saying("plan"), forge.Created)
	if len(*waits) != 1 || (*waits)[0] < 3*time.Minute {
		t.Errorf("waited %v, want about 4 minutes", *waits)
	}
}

func TestGivesUp(t *testing.T) {
	elsewhere := githubtest.Start(t, githubtest.State{})
	for want, test := range map[string]struct {
		state   githubtest.State
		waits   int
		refused bool
	}{
		"pull-requests: write": {githubtest.State{ReadOnly: true}, 0, true},
		"unlock it":            {githubtest.State{Faults: []githubtest.Fault{{Request: "POST", Status: 403, Message: "Unable to create comment because issue is locked."}}}, 0, true},
		"is archived":          {githubtest.State{Faults: []githubtest.Fault{{Request: "POST", Status: 403, Message: "Repository was archived so is read-only."}}}, 0, true},
		"tried 5 times":        {githubtest.State{Faults: slices.Repeat([]githubtest.Fault{{Status: 500}}, 99)}, 4, false},
		"too long to wait":     {githubtest.State{Faults: []githubtest.Fault{limitedFor(time.Hour)}}, 0, false},
		"bad ***; the token":   {githubtest.State{Faults: []githubtest.Fault{{Status: 401, Message: "bad " + githubtest.Token}}}, 0, false},
		"307":                  {githubtest.State{Faults: []githubtest.Fault{{Status: 307, Header: map[string]string{"Location": elsewhere.APIURL}}}}, 0, false},
	} {
		server, client, waits := start(t, test.state)
		_, _, err := forge.Post(t.Context(), client, saying("plan"))
		if !strings.Contains(fmt.Sprint(err), want) || errors.Is(err, forge.ErrRefused) != test.refused || len(*waits) != test.waits {
			t.Errorf("got %v after waits %v; want %q after %d", err, *waits, want, test.waits)
		}
		if blamesToken := strings.Contains(fmt.Sprint(err), "pull-requests"); blamesToken != test.state.ReadOnly {
			t.Errorf("the advice is wrong: %v", err)
		}
		wantBodies(t, server.State().Comments)
	}
	if requests := elsewhere.State().Requests; len(requests) > 0 {
		t.Errorf("the token followed a redirect to another server: %v", requests)
	}
}

func TestTheReportIsGivenWhatRoomIsLeft(t *testing.T) {
	comment := forge.Comment{Key: "prod", Commit: head, RunURL: "https://github.example.com/run", Report: func(limit int) string { return strings.Repeat("x", limit) }}
	comment.PullRequest = githubtest.PullRequest
	server, client, _ := start(t, githubtest.State{})
	post(t, client, comment, forge.Created)
	if got := len(server.State().Comments[0].Body); got != 65536 {
		t.Errorf("the comment has %d bytes", got)
	}
}

func TestBadOptions(t *testing.T) {
	for want, options := range map[string]Options{
		"owner/name":   {Repository: "https://github.com/acme/platform", Token: "t"},
		"GITHUB_TOKEN": {Repository: "acme/platform"},
		"API URL":      {Repository: "acme/platform", Token: "t", APIURL: "github.example.com"},
	} {
		if _, err := NewClient(options); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}

func TestAFailedQueryMakesNoSecondComment(t *testing.T) {
	for kind, wait := range map[string]time.Duration{"RATE_LIMITED": time.Minute, "INTERNAL": time.Second} {
		const app = "deployer[bot]"
		server, client, waits := start(t, githubtest.State{
			Login: app, Comments: []githubtest.Comment{{Author: app, Body: marker}},
			Faults: []githubtest.Fault{{Request: "graphql", Status: 200, Errors: kind}},
		})
		post(t, client, saying("new"), forge.Edited)
		wantBodies(t, server.State().Comments, "new")
		if !slices.Equal(*waits, []time.Duration{wait}) {
			t.Errorf("%s: waited %v", kind, *waits)
		}
	}
}

func TestAClosedPullRequestKeepsItsComment(t *testing.T) {
	server, client, _ := start(t, githubtest.State{})
	post(t, client, saying("as merged"), forge.Created)
	server.Change(func(s *githubtest.State) { s.Closed = true })
	post(t, client, saying("again"), forge.Closed)
	wantBodies(t, server.State().Comments, "as merged")
}

func TestTwoPullRequestsFromOneBranch(t *testing.T) {
	event := &Event{}
	event.WorkflowRun.HeadSHA, event.WorkflowRun.HeadBranch, event.WorkflowRun.HeadRepository.Owner.Login = head, "patch", "contributor"
	_, client, _ := start(t, githubtest.State{Twin: "release"})
	const own, twin = githubtest.PullRequest, githubtest.PullRequest + 1
	for base, want := range map[string]int{"main@1234abc": own, "origin/main": own, "release@1234abc": twin, "closed@1234abc": 0} {
		if got, err := client.PullRequestOf(t.Context(), event, base); got != want || err != nil {
			t.Errorf("%s: got %d, %v; want %d", base, got, err, want)
		}
	}
	if _, err := client.PullRequestOf(t.Context(), event, "HEAD~1"); !errors.Is(err, ErrAmbiguous) {
		t.Errorf("got %v", err)
	}
}
