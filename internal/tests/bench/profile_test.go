//go:build unix

package bench

import (
	"io"
	"testing"

	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/run"
)

// BenchmarkInProcess does the same work inside the test binary, for -cpuprofile and -memprofile.
func BenchmarkInProcess(b *testing.B) {
	dir := fleet(fleetSize, 0).commit(b)
	for _, work := range []struct {
		name, base  string
		editedPools int
	}{{"lint", "", 0}, {"one-edit", "HEAD", 1}, {"every-pool", "HEAD", fleetSize * poolsPerCluster}} {
		b.Run(work.name, func(b *testing.B) {
			fleet(fleetSize, work.editedPools).writeTo(b, dir)
			b.ReportAllocs()
			for b.Loop() {
				result, err := run.Plan(b.Context(), run.Options{Dir: dir, Base: work.base, Short: true})
				if err != nil || len(result.Findings) > 0 {
					b.Fatal(err, result)
				}
				if err := output.Text(io.Discard, result, false); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkLayoutsInProcess does that for the layouts that grow, at two fifths of their largest size.
func BenchmarkLayoutsInProcess(b *testing.B) {
	for _, layout := range growingLayouts {
		b.Run(layout.what, func(b *testing.B) {
			count := layout.largest * 2 / 5
			dir := layout.files(count, 1).commit(b)
			layout.files(count, 2).writeTo(b, dir)
			b.ReportAllocs()
			for b.Loop() {
				result, err := run.Plan(b.Context(), run.Options{Dir: dir, Base: "HEAD", Short: true})
				if err != nil || len(result.Resources) < count {
					b.Fatal(err, result)
				}
				if err := output.Text(io.Discard, result, false); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
