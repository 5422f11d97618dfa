package main

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gkeplan/gkeplan/internal/tf/releases"
)

const condaPackage = "terraform-provider-google"

// findBuilds returns the address of conda-forge's build of each known release that it has.
func findBuilds(ctx context.Context, known []releases.Release) (map[releases.Release]string, error) {
	text, err := output(ctx, "micromamba", "search", "--json", "--channel", "conda-forge", condaPackage)
	if err != nil {
		return nil, err
	}
	var found struct {
		Result struct {
			Pkgs []struct{ Version, URL string }
		}
	}
	if err := json.Unmarshal([]byte(text), &found); err != nil {
		return nil, err
	}
	builds := map[releases.Release]string{}
	for _, build := range found.Result.Pkgs {
		if release, _ := releases.Parse(build.Version); slices.Contains(known, release) {
			builds[release] = build.URL
		}
	}
	if len(builds) == 0 {
		return nil, fmt.Errorf("conda-forge has no build of %s for this platform", condaPackage)
	}
	return builds, nil
}

// observeCached returns what a real provider says, which it asks only once.
func observeCached(ctx context.Context, cache string, release releases.Release, build string) (statements, error) {
	var said statements
	file := filepath.Join(cache, release.String()+".gob")
	if kept, err := os.ReadFile(file); err == nil {
		err = gob.NewDecoder(bytes.NewReader(kept)).Decode(&said)
		return said, err
	}
	log.Println("running", release)
	said, err := installAndObserve(ctx, cache, build)
	if err != nil {
		return nil, fmt.Errorf("release %s: %w", release, err)
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(said); err != nil {
		return nil, err
	}
	return said, os.WriteFile(file, encoded.Bytes(), 0o644)
}

// installAndObserve keeps one provider on the disk at a time, since each takes 150 MB.
func installAndObserve(ctx context.Context, cache, build string) (statements, error) {
	work := filepath.Join(cache, "work")
	if err := os.MkdirAll(work, 0o755); err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	if err := os.Setenv("CONDA_PKGS_DIRS", filepath.Join(work, "packages")); err != nil {
		return nil, err
	}
	prefix := filepath.Join(work, "provider")
	_, err := output(ctx, "micromamba", "create", "--yes", "--quiet", "--prefix", prefix, build)
	if err != nil {
		return nil, err
	}
	programs, _ := doublestar.FilepathGlob(filepath.Join(prefix, "{bin,plugins}/**", condaPackage+"_v*"))
	if len(programs) == 0 {
		return nil, fmt.Errorf("%s holds no provider", build)
	}
	provider, err := startPlugin(ctx, programs[0], work)
	if err != nil {
		return nil, err
	}
	defer provider.stop()
	return observe(ctx, provider)
}
