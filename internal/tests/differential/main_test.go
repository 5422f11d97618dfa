// Package differential compares gkeplan with the real programs, on sources that are drawn from a seed.
package differential

import (
	"context"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

var (
	draws     = flag.Int("draws", 10, "how many sources each program is compared on")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first")
)

type files map[string]string

func (f files) bytes() map[string][]byte {
	data := map[string][]byte{}
	for name, text := range f {
		data[name] = []byte(text)
	}
	return data
}

func (f files) write(t *testing.T, dir string) {
	t.Helper()
	for name, text := range f {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func planFiles(t *testing.T, base, head files) *plan.Plan {
	t.Helper()
	result, err := run.Pair(context.Background(), source.Memory(base.bytes(), head.bytes()), &config.Config{}, run.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// command prepares a program so that it asks no server for news of itself.
func command(dir, program string, arguments ...string) *exec.Cmd {
	cmd := exec.Command(program, arguments...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1")
	return cmd
}

func pick[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }
