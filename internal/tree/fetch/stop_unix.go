//go:build unix

package fetch

import (
	"os/exec"
	"syscall"
)

// stopWithChildren also ends Git's helper, which would otherwise hold its connection for as long as the server likes.
func stopWithChildren(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
