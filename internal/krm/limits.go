package krm

import (
	"context"
	"fmt"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// The limits on one run, at base and head together. Those on one file are in source and yamldoc.
const (
	maxObjects = 250_000
	maxValues  = 10_000_000
	// Text that setters write costs as much as one value for every so many bytes.
	bytesPerValue = 8
	// A few patches that copy an object into itself are enough to fill any memory, and so is one template.
	maxBuildMemory = 512 << 20
)

// maxGKEValues bounds one cluster or pool, because rules compare its parts with each other.
const maxGKEValues = 3_000

var errHugeObject = fmt.Errorf("a cluster or pool holds more than the limit of %d values", maxGKEValues)

// CheckSize refuses a cluster or pool that rendering made too large.
func (o *Object) CheckSize() error {
	if o.IsGKE() && countValues(o.Value) > maxGKEValues {
		return errHugeObject
	}
	return nil
}

func countValues(value any) int {
	count := 1
	for _, item := range jsontree.List(value, "") {
		count += countValues(item)
	}
	for _, child := range jsontree.Child(value, "") {
		count += countValues(child)
	}
	return count
}

// Budget counts what a run keeps in memory.
type Budget struct {
	ctx             context.Context
	objects, values atomic.Int64
	// overgrown names the rendering that passed maxBuildMemory.
	overgrown atomic.Pointer[string]
}

// NewBudget returns a budget that also ends with the context.
func NewBudget(ctx context.Context) *Budget { return &Budget{ctx: ctx} }

// Keep pays for objects.
func (b *Budget) Keep(objects ...*Object) {
	b.objects.Add(int64(len(objects)))
	for _, o := range objects {
		b.values.Add(int64(len(o.spots)))
	}
}

// Text pays for one more copy of a text, and returns "" once it cannot.
func (b *Budget) Text(text string) string {
	if b.values.Add(int64(len(text)/bytesPerValue)) > maxValues {
		return ""
	}
	return text
}

// Stopped says why reading cannot go on, or returns nil.
func (b *Budget) Stopped() error {
	switch {
	case b.objects.Load() > maxObjects:
		return fmt.Errorf("the input holds more than the limit of %d objects: plan fewer paths at a time", maxObjects)
	case b.values.Load() > maxValues:
		return fmt.Errorf("the input, with its aliases and setters expanded, holds more than the limit of %d values: plan fewer paths at a time", maxValues)
	case b.overgrown.Load() != nil:
		return fmt.Errorf("%s takes more than the limit of %d MiB of memory", *b.overgrown.Load(), maxBuildMemory>>20)
	}
	return b.ctx.Err()
}

// Watch runs work that cannot be stopped from outside, such as "building the kustomization in prod".
// If it returns an error the work may still be running, and the whole run must end.
func (b *Budget) Watch(what string, work func()) error {
	// The figure is that of the last collection, since which the heap may have doubled.
	limit := 2*liveHeap() + maxBuildMemory
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	tick := time.Tick(20 * time.Millisecond)
	for b.Stopped() == nil {
		select {
		case <-done:
			return nil
		case <-tick:
			if liveHeap() > limit {
				b.overgrown.Store(&what)
			}
		}
	}
	return b.Stopped()
}

func liveHeap() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
