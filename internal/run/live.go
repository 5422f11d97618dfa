package run

import (
	"context"
	"fmt"
	"time"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/live"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Snapshot reads from GKE the clusters that open files declare. options.Live must be set.
func Snapshot(ctx context.Context, pair *source.Pair, cfg *config.Config, options Options) (*live.Snapshot, error) {
	in, err := read(pair, cfg, options)
	if err != nil {
		return nil, err
	}
	if err := in.change.Fault(); err != nil {
		return nil, err
	}
	snapshot, err := in.askGKE(ctx)
	if err != nil {
		return nil, err
	}
	for _, task := range in.work(nil).Tasks {
		for _, comparison := range task() {
			for _, r := range comparison.Change.Resources {
				snapshot.ConcealLike(r.Address, r.Stated)
			}
		}
	}
	return snapshot, nil
}

func (in *job) askGKE(ctx context.Context) (*live.Snapshot, error) {
	snapshot, err := live.Read(ctx, in.targets(), *in.Live)
	if err != nil {
		return nil, err
	}
	snapshot.TakenAt = in.Now.UTC().Truncate(time.Second)
	return snapshot, nil
}

// liveState returns nil if no live state was asked for.
func (in *job) liveState(ctx context.Context) (*gke.Live, error) {
	switch {
	case in.Live != nil:
		snapshot, err := in.askGKE(ctx)
		if err != nil {
			return nil, err
		}
		return snapshot.State(), nil
	case in.LiveFile != "":
		shown, data, err := in.readNamed(in.LiveFile)
		if err != nil {
			return nil, err
		}
		return live.Parse(shown, data)
	}
	return nil, nil
}

// describeLive says where live state came from. Without a clock a snapshot has a time and no age.
func (o Options) describeLive(state *gke.Live) *plan.LiveState {
	described := &plan.LiveState{Source: o.LiveFile}
	if o.Live != nil {
		described.Source = "GKE"
	} else if o.LiveFile == "-" {
		described.Source = "standard input"
	}
	if !state.TakenAt.IsZero() {
		described.TakenAt = state.TakenAt.UTC().Format(time.RFC3339)
		if !o.Now.Before(state.TakenAt) {
			described.Age = age(o.Now.Sub(state.TakenAt))
		}
	}
	return described
}

func age(elapsed time.Duration) string {
	switch {
	case elapsed >= 48*time.Hour:
		return fmt.Sprintf("%d days old", elapsed/(24*time.Hour))
	case elapsed >= 2*time.Hour:
		return fmt.Sprintf("%d hours old", elapsed/time.Hour)
	case elapsed >= 2*time.Minute:
		return fmt.Sprintf("%d minutes old", elapsed/time.Minute)
	}
	return "just taken"
}
