package cases

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gkeplan/gkeplan/internal/tests/programs"
)

func TestScripts(t *testing.T) {
	programs.Need(t, "bash", "python3", "openssl", "kpt")
	prelude, err := filepath.Abs(filepath.Join(folder, "prelude.bash"))
	must(t, err)
	each(t, "*/*.sh", func(string) bool { return true }, func(t *testing.T, file string) error {
		script, err := filepath.Abs(file)
		must(t, err)
		scratch := t.TempDir()
		output(t, scratch, "git", "init", "--initial-branch=main", "r")
		command := exec.Command("bash", "-c", `source "$1" && source "$2"`, "bash", prelude, script)
		command.Dir, command.Env = filepath.Join(scratch, "r"), append(os.Environ(), "G="+binary, "D="+scratch)
		if printed, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%w:\n%s", err, printed)
		}
		return nil
	})
}
