package gitlab

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gkeplan/gkeplan/internal/report/forge"
	"github.com/gkeplan/gkeplan/internal/report/gitlab/gitlabtest"
)

const (
	head   = "1111111111111111111111111111111111111111"
	marker = "<!-- gkeplan:default -->\n"
)

type (
	faults = []gitlabtest.Fault
	header = map[string]string
)

// session is a server, and a client that records its waits in place of sleeping.
type session struct {
	*gitlabtest.Server
	client *Client
	waits  []time.Duration
}

func start(t *testing.T, state gitlabtest.State) *session {
	t.Helper()
	state.Head = head
	s := &session{Server: gitlabtest.Start(t, state)}
	var err error
	if s.client, err = NewClient(Options{Project: gitlabtest.Project, APIURL: s.APIURL, Token: gitlabtest.Token}); err != nil {
		t.Fatal(err)
	}
	s.client.Sleep = func(_ context.Context, wait time.Duration) error {
		s.waits = append(s.waits, wait)
		return nil
	}
	return s
}

func saying(text string) forge.Comment {
	return forge.Comment{PullRequest: 7, Commit: head, Report: func(int) string { return text }}
}

func (s *session) post(t *testing.T, comment forge.Comment, want forge.Result) {
	t.Helper()
	if got, _, err := forge.Post(t.Context(), s.client, comment); got != want || err != nil {
		t.Fatalf("Post = %q, %v; want %q", got, err, want)
	}
}

func wantNotes(t *testing.T, notes []gitlabtest.Note, parts ...string) {
	t.Helper()
	if !slices.EqualFunc(notes, parts, func(note gitlabtest.Note, part string) bool { return strings.Contains(note.Body, part) }) {
		t.Fatalf("notes = %+v; want ones that hold %q", notes, parts)
	}
}

func TestFindsItsOwnNoteAcrossPages(t *testing.T) {
	others := slices.Repeat([]gitlabtest.Note{{Author: 1, Body: "looks fine"}}, 45)
	s := start(t, gitlabtest.State{
		Notes: slices.Concat(others, []gitlabtest.Note{
			{Author: gitlabtest.Bot, Body: marker + "old"},
			{Author: 1, Body: marker + "pasted"},
			{Author: gitlabtest.Bot, Body: marker + "system", System: true},
		}, others),
		Faults: faults{{Request: "page=2", Status: 503}},
	})
	s.post(t, saying("new"), forge.Edited)
	s.post(t, saying("new"), forge.Unchanged)
	wantNotes(t, s.Notes()[45:49], "new", "pasted", "system", "looks fine")
}

func TestRetriesPostOnce(t *testing.T) {
	type waits = []time.Duration
	for name, test := range map[string]struct {
		faults faults
		waits  waits
	}{
		"server errors":          {faults{{Request: "GET", Status: 500}, {Request: "GET", Status: 503}}, waits{time.Second, 2 * time.Second}},
		"write fails":            {faults{{Request: "POST", Status: 502}}, waits{time.Second}},
		"write lands, then 502":  {faults{{Request: "POST", Status: 502, Lands: true}}, waits{time.Second}},
		"write lands, no answer": {faults{{Request: "POST", Lands: true}}, waits{time.Second}},
		"retry-after":            {faults{{Request: "POST", Status: 429, Header: header{"Retry-After": "7"}}}, waits{7 * time.Second}},
		"reset has passed":       {faults{{Request: "GET", Status: 429, Header: header{"RateLimit-Reset": "1"}}}, waits{time.Second}},
		"limit with no header":   {slices.Repeat(faults{{Request: "POST", Status: 429}}, 2), waits{15 * time.Second, 30 * time.Second}},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, gitlabtest.State{Faults: test.faults})
			s.post(t, saying("plan"), forge.Created)
			wantNotes(t, s.Notes(), "plan")
			if !slices.Equal(s.waits, test.waits) {
				t.Errorf("waited %v, want %v", s.waits, test.waits)
			}
		})
	}
}

func TestGivesUp(t *testing.T) {
	elsewhere := gitlabtest.Start(t, gitlabtest.State{})
	inAnHour := strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10)
	for want, state := range map[string]gitlabtest.State{
		"needs the api scope":    {ReadOnly: true},
		"has access to":          {Faults: faults{{Status: 404}}},
		"tried 5 times":          {Faults: slices.Repeat(faults{{Status: 500}}, 99)},
		"too long to wait":       {Faults: faults{{Status: 429, Header: header{"RateLimit-Reset": inAnHour}}}},
		"bad ***}; GITLAB_TOKEN": {Faults: faults{{Status: 401, Message: "bad " + gitlabtest.Token}}},
		"307":                    {Faults: faults{{Status: 307, Header: header{"Location": elsewhere.APIURL}}}},
	} {
		s := start(t, state)
		if _, _, err := forge.Post(t.Context(), s.client, saying("plan")); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		wantNotes(t, s.Notes())
	}
	if requests := elsewhere.Requests(); len(requests) > 0 {
		t.Errorf("the token followed a redirect to another server: %v", requests)
	}
}

func TestAStaleOrMergedRunWritesNothing(t *testing.T) {
	s := start(t, gitlabtest.State{})
	s.post(t, saying("current"), forge.Created)
	stale := saying("stale")
	stale.Commit = "2222222"
	s.post(t, stale, forge.Outdated)
	s.Change(func(state *gitlabtest.State) { state.Merged = true })
	s.post(t, saying("late"), forge.Closed)
	wantNotes(t, s.Notes(), "current")
}

func TestAReportThatEscapingLengthensStillFits(t *testing.T) {
	s := start(t, gitlabtest.State{})
	comment := saying("")
	word := "$1" + strings.Repeat("x", 97) + " "
	comment.Report = func(limit int) string { return strings.Repeat(word, limit/len(word)) }
	s.post(t, comment, forge.Created)
	if size := len(s.Notes()[0].Body); size < 500_000 {
		t.Errorf("the note has only %d bytes", size)
	}
}
