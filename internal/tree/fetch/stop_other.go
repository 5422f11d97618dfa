//go:build !unix

package fetch

import "os/exec"

// stopWithChildren leaves the default, which ends Git alone, where there are no process groups.
func stopWithChildren(*exec.Cmd) {}
