// Package programs finds the real programs that tests compare gkeplan with.
package programs

import (
	"os"
	"os/exec"
	"testing"
)

// Need skips a test if a program is not on PATH. Under .ci/run, which installs them all, it fails the test instead.
func Need(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		_, err := exec.LookPath(name)
		switch {
		case err == nil:
			continue
		case os.Getenv("GKEPLAN_NEED_PROGRAMS") != "":
			t.Fatal(err)
		}
		t.Skip(err)
	}
}
