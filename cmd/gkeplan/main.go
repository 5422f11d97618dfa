// Command gkeplan shows what a change to GKE manifests will do, before it is merged.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// exitCode ends the process with a status and no further message.
type exitCode int

// The exit codes other than 0.
const (
	exitFindings exitCode = 1 // findings at or above --fail-on
	exitFailed   exitCode = 2 // the job could not be done
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

func main() {
	runtime.MemProfileRate = 0 // a dependency links the heap profiler, whose samples nothing reads
	debug.SetGCPercent(200)    // most of the heap is manifests, which live to the end of the run
	os.Exit(execute())
}

// grace is how long an interrupted run has to stop its child processes and tidy up. A library that is busy
// rendering cannot be stopped, and is not waited for.
const grace = 400 * time.Millisecond

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	root := newRootCommand()
	root.SetErr(claimStderr())
	ended := make(chan error, 1)
	go func() { ended <- root.ExecuteContext(ctx) }()

	err := await(ctx, ended)
	if code := exitCode(0); err == nil || errors.As(err, &code) {
		return int(code)
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(root.ErrOrStderr(), "gkeplan:", output.Line(secret.InText(err.Error())))
	return int(exitFailed)
}

// await returns how the command ended, or gives up on it soon after an interrupt.
func await(ctx context.Context, ended <-chan error) error {
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-ended:
		return err
	case <-time.After(grace):
		source.StopWriting()
		return ctx.Err()
	}
}

// claimStderr returns standard error, and leaves the libraries one that goes nowhere. Their notices are about
// files that the user may not even have changed, and can quote values.
func claimStderr() *os.File {
	own := os.Stderr
	log.SetOutput(io.Discard)
	if nowhere, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stderr = nowhere
	}
	return own
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "gkeplan",
		Short:         "Show what a change to GKE manifests will do, before it is merged",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE:          runFunctionIfPiped,
	}
	root.SetVersionTemplate(versionLine())
	root.AddCommand(
		newPlanCommand(),
		newLintCommand(),
		newUnitsCommand(),
		newFixCommand(),
		newMigrateCommand(),
		newFnCommand(),
		newSnapshotCommand(),
		newCommentCommand(),
		newActionCommand(),
		newHookCommand(),
		newVersionCommand(),
		newRulesCommand(),
		newExplainCommand(),
		newPricesCommand(),
	)
	return root
}
