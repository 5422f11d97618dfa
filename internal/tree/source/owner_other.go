//go:build !unix

package source

import (
	"io/fs"
	"os"
)

// takePlace has nothing to do where a new file takes its permissions from its folder.
func takePlace(*os.File, fs.FileInfo) error { return nil }
