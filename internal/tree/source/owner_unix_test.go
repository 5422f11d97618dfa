//go:build unix

package source

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestWriteFileKeepsTheOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file away")
	}
	file := filepath.Join(inShell(t, "echo old >a; chown 1234:4321 a"), "a")
	if err := WriteFile(file, []byte("new")); err != nil {
		t.Fatal(err)
	}
	info, _ := os.Stat(file)
	if stat := info.Sys().(*syscall.Stat_t); stat.Uid != 1234 || stat.Gid != 4321 {
		t.Errorf("the owner is %d:%d", stat.Uid, stat.Gid)
	}
}

func TestWriteFileKeepsHardLinks(t *testing.T) {
	dir := inShell(t, "echo old >a; ln a b")
	if err := WriteFile(filepath.Join(dir, "a"), []byte("new")); err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile(filepath.Join(dir, "b")); string(data) != "new" {
		t.Errorf("the other name holds %q", data)
	}
}
