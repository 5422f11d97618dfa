// Command generate writes the table of package releases. It reads the source of both Google providers at
// every tag, and corrects that with the schemas and plans of the real providers that conda-forge has.
package main

import (
	"context"
	"flag"
	"log"
	"maps"
	"os"
	"os/signal"
	"slices"

	"github.com/gkeplan/gkeplan/internal/tf/releases"
)

type options struct{ googleClone, betaClone, cache, output string }

func main() {
	var o options
	flag.StringVar(&o.googleClone, "google", "", "a Git clone of terraform-provider-google, with its tags")
	flag.StringVar(&o.betaClone, "google-beta", "", "the same of terraform-provider-google-beta")
	flag.StringVar(&o.cache, "cache", "", "a folder that keeps what each real provider said")
	flag.StringVar(&o.output, "output", "", "the table to write")
	flag.Parse()
	if o.googleClone == "" || o.betaClone == "" || o.cache == "" || o.output == "" {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := generate(ctx, o)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func generate(ctx context.Context, o options) error {
	known, err := taggedReleases(ctx, o.googleClone)
	if err != nil {
		return err
	}
	google, err := readHistory(ctx, o.googleClone, known)
	if err != nil {
		return err
	}
	builds, err := findBuilds(ctx, known)
	if err != nil {
		return err
	}
	runs := &search{source: google, seen: map[releases.Release]statements{},
		observe: func(release releases.Release) (statements, error) {
			return observeCached(ctx, o.cache, release, builds[release])
		}}
	if err := runs.byHalves(slices.Sorted(maps.Keys(builds))); err != nil {
		return err
	}
	beta, err := readHistory(ctx, o.betaClone, known)
	if err != nil {
		return err
	}
	corrected := google.correctedBy(runs.seen)
	text := writeTable(corrected, beta.following(google, corrected), runs.seen)
	return os.WriteFile(o.output, []byte(text), 0o644)
}
