//go:build unix

package hosts

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// start runs gkeplan in a process group of its own, which its children share.
func start(t *testing.T, r repository, prepare func(*exec.Cmd), args ...string) (wait func() result) {
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = string(r), &stderr, &syscall.SysProcAttr{Setpgid: true}
	prepare(cmd)
	must(0, cmd.Start())
	return func() result {
		_ = cmd.Wait() // the status is returned
		for deadline := time.Now().Add(time.Minute); !errors.Is(syscall.Kill(-cmd.Process.Pid, 0), syscall.ESRCH); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("a child process is left")
			}
		}
		return result{stderr.String(), cmd.ProcessState.ExitCode()}
	}
}

func TestAnInterruptLeavesNothingBehind(t *testing.T) {
	for _, args := range [][]string{{"plan", "-", "--base", "HEAD"}, {"fn"}, {"plan", "--base", "HEAD", "--live-file", "-"}, {"plan", "--terraform-plan", "-"}} {
		r := platform(t)
		var command *exec.Cmd
		var stdin io.WriteCloser
		wait := start(t, r, func(cmd *exec.Cmd) { command, stdin = cmd, must(cmd.StdinPipe()) }, args...)
		// No pipe holds this much, so gkeplan is reading by the time that it has been written.
		must(io.WriteString(stdin, strings.Repeat("# and more to come\n", 1<<16)))
		must(0, command.Process.Signal(os.Interrupt))
		wait().want(t, 2, "gkeplan: interrupted")
		wantText(t, "files:"+r.git("status", "--porcelain")+".", "files:.")
	}
}

func TestAClosedPipeEndsTheRunQuietly(t *testing.T) {
	r := platform(t)
	for i := range 20 {
		r.write(fmt.Sprintf("gke/%d.yaml", i), pool(fmt.Sprint("pool-", i), 1))
	}
	reader, writer, err := os.Pipe()
	must(0, errors.Join(err, reader.Close()))
	defer writer.Close()
	const killedBySignal = -1
	start(t, r, func(cmd *exec.Cmd) { cmd.Stdout = writer }, "plan", "--base", "HEAD")().want(t, killedBySignal, "!gkeplan:", "!panic")
}

// A read of a pipe that is never written stands for any work that cannot be stopped.
func TestASignalEndsARunThatIsBusy(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		r := platform(t)
		pipe := filepath.Join(t.TempDir(), "prices.json")
		must(0, syscall.Mkfifo(pipe, 0o600))
		var command *exec.Cmd
		wait := start(t, r, func(cmd *exec.Cmd) { command = cmd }, "prices", "--file", pipe)
		writer := must(os.OpenFile(pipe, os.O_WRONLY, 0)) // it returns once gkeplan is reading
		must(0, command.Process.Signal(signal))
		wait().want(t, 2, "gkeplan: interrupted")
		must(0, writer.Close())
	}
}
