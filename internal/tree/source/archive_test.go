package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAnArchiveThatEndsEarlyIsRefused(t *testing.T) {
	var whole bytes.Buffer
	archive := tar.NewWriter(&whole)
	for _, name := range []string{"cluster.tf", "pool.tf"} {
		headerErr := archive.WriteHeader(&tar.Header{Name: name, Size: 1})
		if _, err := archive.Write([]byte("#")); errors.Join(headerErr, err) != nil {
			t.Fatal(headerErr, err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	for length := 0; length <= whole.Len(); length += 128 {
		var packed bytes.Buffer
		compressor := gzip.NewWriter(&packed)
		if _, err := compressor.Write(whole.Bytes()[:length]); errors.Join(err, compressor.Close()) != nil {
			t.Fatal(err)
		}
		if err := CheckTarball(packed.Bytes()); (err == nil) != (length == whole.Len()) {
			t.Errorf("%d of %d bytes: %v", length, whole.Len(), err)
		}
		if CheckTarball(packed.Bytes()[:packed.Len()-4]) == nil {
			t.Errorf("%d bytes pass without the end of their compression", length)
		}
	}
}

func TestFilesAreWrittenAllOrNone(t *testing.T) {
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	for last, ctx := range map[string]context.Context{"no-folder/b": t.Context(), "b": interrupted} {
		dir := t.TempDir()
		written, err := WriteFiles(ctx, []Content{{filepath.Join(dir, "a"), []byte("new")}, {filepath.Join(dir, last), []byte("new")}})
		if left, _ := os.ReadDir(dir); err == nil || written > 0 || len(left) > 0 {
			t.Errorf("%s: %d written, %v left, %v", last, written, left, err)
		}
	}
}
