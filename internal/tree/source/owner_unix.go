//go:build unix

package source

import (
	"io/fs"
	"os"
	"syscall"
)

// takePlace gives a new file the owner and group of the one that it is to replace.
func takePlace(file *os.File, old fs.FileInfo) error {
	stat, known := old.Sys().(*syscall.Stat_t)
	if !known {
		return nil
	}
	hasOtherNames := stat.Nlink > 1
	if hasOtherNames || file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		return errNotReplaceable
	}
	return nil
}
