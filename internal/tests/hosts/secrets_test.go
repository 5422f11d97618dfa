package hosts

import (
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gkeplan/gkeplan/internal/gke/live"
	"github.com/gkeplan/gkeplan/internal/gke/live/gketest"
)

// Each archive in testdata/secrets has a base, the files that the head adds or edits, what its plan shows, and
// perhaps live state. CANARYn stands for a secret, DIGITSn for one that YAML reads as a number, PASSWORDn for one
// with characters that break an address, and HOST for a server on loopback.
var slot = regexp.MustCompile(`(CANARY|DIGITS|PASSWORD)\d+`)

// canaries fills the slots of one archive.
type canaries struct {
	random *rand.Rand
	bySlot map[string]string
	// sought holds each part that no output may have.
	sought []string
}

func (c *canaries) word(alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[c.random.IntN(len(alphabet))]
	}
	c.sought = append(c.sought, string(text))
	return string(text)
}

func (c *canaries) fill(name string) string {
	if c.bySlot[name] != "" {
		return c.bySlot[name]
	}
	const letters = "bcdfghjklmnpqrstvwxz"
	switch {
	case strings.HasPrefix(name, "DIGITS"):
		c.bySlot[name] = c.word("123456789", 9)
	case strings.HasPrefix(name, "PASSWORD"):
		for _, i := range c.random.Perm(len(awkward))[:c.random.IntN(4)] {
			c.bySlot[name] += c.word(letters, 8) + awkward[i]
		}
		c.bySlot[name] += c.word(letters, 8)
	default:
		c.bySlot[name] = c.word(letters, 12)
		c.sought = append(c.sought, base64.StdEncoding.EncodeToString([]byte(c.bySlot[name])))
	}
	return c.bySlot[name]
}

var awkward = []string{"/", "//", "?", "?a=", "#", "@", ":", " ", "%", "&", "'"}

func (c *canaries) search(t *testing.T, where, output string) {
	t.Helper()
	for line := range strings.Lines(output) {
		for _, canary := range c.sought {
			if strings.Contains(strings.ToLower(line), strings.ToLower(canary)) {
				t.Errorf("%s shows %s: %.400s", where, canary, line)
				return
			}
		}
	}
}

// TestNoOutputHoldsASecret draws more seeds if GKEPLAN_SEEDS says so.
func TestNoOutputHoldsASecret(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	seeds := uint64(2)
	_, _ = fmt.Sscan(os.Getenv("GKEPLAN_SEEDS"), &seeds)
	for _, file := range must(filepath.Glob(project + "/testdata/secrets/*.txtar")) {
		for seed := range seeds {
			t.Run(fmt.Sprint(filepath.Base(file), "/", seed), func(t *testing.T) {
				t.Parallel()
				planted := &canaries{random: rand.New(rand.NewPCG(seed, 23)), bySlot: map[string]string{}}
				text := strings.ReplaceAll(string(must(os.ReadFile(file))), "HOST", server.Listener.Addr().String())
				searchOutputs(t, txtar.Parse([]byte(slot.ReplaceAllStringFunc(text, planted.fill))), planted)
			})
		}
	}
}

func searchOutputs(t *testing.T, archive *txtar.Archive, planted *canaries) {
	r, scratch := newRepository(t), repository(t.TempDir())
	r.git("remote", "add", "origin", "https://git.example.com/acme/platform.git")
	for _, side := range []string{"base/", "head/"} {
		for _, file := range archive.Files {
			if name, isOnSide := strings.CutPrefix(file.Name, side); isOnSide {
				r.write(name, string(file.Data))
			} else if !strings.Contains(file.Name, "/") {
				scratch.write(file.Name, string(file.Data))
			}
		}
		r.commit("README.md", side)
	}
	at := func(name string) string { return filepath.Join(string(scratch), name) }
	scratch.write("event.json", "{}")
	env := []string{
		"GKEPLAN_CACHE=" + at("cache"), live.TokenVariable + "=" + gketest.Token, "INPUT_COMMENT=false", "RUNNER_TEMP=" + string(scratch),
		"GITHUB_EVENT_NAME=workflow_dispatch", "GITHUB_EVENT_PATH=" + at("event.json"), "GITHUB_OUTPUT=" + at("outputs"), "GITHUB_STEP_SUMMARY=" + at("summary"),
	}
	commands := []string{
		"plan --base HEAD~ --verbose", "plan --base HEAD~ -o markdown", "plan --base HEAD~ -o json", "plan --base HEAD~ -o sarif",
		"plan --base HEAD~ -o codequality", "plan --base HEAD~ -o json --fetch", "plan --base HEAD..HEAD~ --exact-base -o json",
		"action --base HEAD~", "lint -o json", "units --base HEAD~ --verbose", "units -o json", "snapshot --base HEAD~ --file -",
		"snapshot --base HEAD --file -", "fix --diff --base HEAD~",
	}
	if state, err := os.ReadFile(at("live.json")); err == nil {
		gke := " --live --live-endpoint " + gketest.New(t, state).URL
		commands = append(commands, "plan --base HEAD~ -o json"+gke, "lint -o json"+gke, "snapshot --file -"+gke)
	}
	var all string
	for _, command := range append(commands, "fix --base HEAD~") {
		output := execute(string(r), env, binary, strings.Fields(command)...).output
		planted.search(t, command, output)
		wantText(t, output, "!panic:", "!unknown flag")
		all += output
	}
	for _, file := range append(must(filepath.Glob(at("gkeplan-*/*"))), at("outputs"), at("summary")) {
		planted.search(t, file, string(must(os.ReadFile(file))))
	}
	wantText(t, all, strings.Split(strings.TrimSpace(scratch.read("shows")), "\n")...)
}
