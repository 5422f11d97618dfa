package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestDocsHoldTheRealMigration(t *testing.T) {
	t.Chdir("../../examples/migration")
	out := t.TempDir()
	outputOf(t, "migrate", "head", "--base", "base", "--out", out)
	written, err := os.ReadDir(out)
	if err != nil || len(written) != 4 {
		t.Fatalf("it wrote %v: %v", written, err)
	}
	for _, entry := range written {
		text, err := os.ReadFile(filepath.Join(out, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		checkGenerated(t, filepath.Join("steps", entry.Name()), string(text))
	}
}
