// SPDX-License-Identifier: MIT

// Package devsnowflake draws unique, time-ordered 64-bit ids from /dev/snowflake.
//
// A program states its [Layout] to [OpenWith], and shares the [Generator] that it gets.
// Where there is no device, as in tests and on laptops, [NewStandIn] gives a Generator
// that needs none. A host that cannot have the module gives [Options] the URLs of
// snowflake-serve. A Layout also takes ids apart.
package devsnowflake

import (
	"context"
	"sync/atomic"
	"time"
)

// batchMax is the most ids that one run can hold.
const batchMax = 1 << 20

// A run is count ids, a stride apart.
type run struct {
	first, count int64
}

// A source is the device or the stand-in. Only the holder of the turn may call it.
type source interface {
	// reserve returns a run above all earlier ones. The last one left unused ids over,
	// and the caller has a use for need.
	reserve(ctx context.Context, unused, need int64, w wait) (run, error)
	// clones returns how many times it has found this virtual machine to be a new copy.
	clones() (int64, error)
	close() error
}

// A wait is what ends a caller's waiting, besides its context.
type wait struct {
	// since is from before the caller queued for its turn, so that waits do not add up.
	since  time.Duration
	closed *atomic.Bool
}

var started = time.Now()

// uptime reads one clock, where time.Now reads two.
func uptime() time.Duration {
	return time.Since(started)
}

// never is the generation of a source whose runs do not end early.
var never atomic.Uint64

// A Generator gives out ids. Any number of goroutines may share one, and the ids of each
// of them rise. A very busy goroutine draws faster through [Generator.Local].
type Generator struct {
	// All callers share one run. Each takes the next index, and one that is below limit
	// stands for the id base + index*stride. Indexes never go back, and the run is used
	// up before any of these fields changes, so whoever sees a mixture gets no id.
	limit, base atomic.Int64
	stride      int64
	// The run is good while these are equal. The kernel changes the first when the run's
	// tick or grant ends, and wipes the second in a forked child.
	generation, kept *atomic.Uint64
	// life is wiped too. It then gets the next number from lives, which a child inherits, so it
	// never again equals a number that a Local noted before the fork.
	life  *atomic.Uint64
	lives atomic.Uint64

	layout Layout
	source source
	client *client // It takes the place of the two above, if the ids come from servers.
	clones atomic.Int64
	closed atomic.Bool
	// turn is a lock that a context can stop waiting for.
	turn chan struct{}

	_     [64]byte // Every id writes the index, so it gets a cache line of its own.
	index atomic.Int64
	_     [56]byte
}

func newGenerator(s source, layout Layout, generation, kept, life *atomic.Uint64) *Generator {
	return &Generator{
		stride:     1 << layout.sequenceShift(),
		generation: generation,
		kept:       kept,
		life:       life,
		layout:     layout,
		source:     s,
		turn:       make(chan struct{}, 1),
	}
}

// Layout returns the layout of the generator's ids. With servers and no stated layout, it may
// have to draw an id to find out, and returns the zero Layout if that fails.
func (g *Generator) Layout() Layout {
	if g.client != nil {
		return g.client.learnLayout()
	}
	return g.layout
}

// Next returns a new id. It waits out a full tick, and up to 5 seconds for a grant.
func (g *Generator) Next() (int64, error) {
	if r, _ := g.take(1); r.count > 0 {
		return r.first, nil
	}
	r, err := g.refill(context.Background(), 1)
	return r.first, err
}

// NextContext is like Next, but ctx can end a wait. It does not fail a call that need not wait.
func (g *Generator) NextContext(ctx context.Context) (int64, error) {
	if r, _ := g.take(1); r.count > 0 {
		return r.first, nil
	}
	r, err := g.refill(ctx, 1)
	return r.first, err
}

// Fill fills ids with new, rising ids. After an error, none of them may be used.
func (g *Generator) Fill(ids []int64) error {
	return g.FillContext(context.Background(), ids)
}

// FillContext is like Fill, but ctx can end a wait.
func (g *Generator) FillContext(ctx context.Context, ids []int64) error {
	if g.client != nil {
		return g.client.fill(ctx, ids)
	}
	for {
		generation, before := g.generation.Load(), g.clones.Load()
		if err := g.fill(ctx, ids); err != nil {
			return err
		}
		// If the machine was cloned on the way, the original has the first ids too. A
		// clone changes the generation, which costs less to look at.
		if g.generation.Load() == generation {
			return nil
		}
		if after, err := g.countClones(ctx); err != nil || after == before {
			return err
		}
	}
}

// Close lets go of the device or the servers. Calls that are waiting, and all later ones,
// return [ErrClosed].
func (g *Generator) Close() error {
	if g.closed.Swap(true) {
		return ErrClosed
	}
	if g.client != nil {
		return g.client.close()
	}
	g.turn <- struct{}{}
	defer g.unlock()
	g.dropRun()
	g.life.Store(0)
	return g.source.close()
}

// take takes n indexes. The count that it returns is how many ids the run still had, so it
// can be over n, or below 1. The generation is the run's.
func (g *Generator) take(n int64) (r run, generation uint64) {
	limit, base := g.limit.Load(), g.base.Load()
	if generation = g.kept.Load(); generation != g.generation.Load() {
		return
	}
	index := g.index.Add(n) - n
	return run{base + index*g.stride, limit - index}, generation
}

// dropRun uses up the run, and returns how many ids that took.
func (g *Generator) dropRun() int64 {
	unused := g.limit.Load() - g.index.Load()
	if unused <= 0 {
		// Keep up with the indexes, or their distance could overflow in the end.
		g.limit.Add(-unused)
		return 0
	}
	g.index.Add(unused)
	return unused
}

// refill returns a run whose first n ids, or all if it has fewer, are the caller's.
func (g *Generator) refill(ctx context.Context, n int64) (run, error) {
	if g.client != nil {
		return g.client.next(ctx)
	}
	w := wait{since: uptime(), closed: &g.closed}
	if err := g.lock(ctx); err != nil {
		return run{}, err
	}
	defer g.unlock()

	if r, _ := g.take(n); r.count > 0 {
		return r, nil
	}
	if g.life.Load() == 0 {
		g.life.Store(g.lives.Add(1))
	}
	r, err := g.source.reserve(ctx, g.dropRun(), n, w)
	if err == nil && r.count > n {
		index := g.index.Load()
		g.base.Store(r.first + (n-index)*g.stride)
		g.limit.Store(index + r.count - n)
	}
	return r, err
}

func (g *Generator) fill(ctx context.Context, ids []int64) (err error) {
	for len(ids) > 0 {
		n := lesser(int64(len(ids)), batchMax)
		r, _ := g.take(n)
		if r.count <= 0 {
			if r, err = g.refill(ctx, n); err != nil {
				return err
			}
		}
		n = lesser(n, r.count)
		id, stride := r.first, g.stride
		for i := range ids[:n] {
			ids[i] = id
			id += stride
		}
		ids = ids[n:]
	}
	return nil
}

func (g *Generator) countClones(ctx context.Context) (int64, error) {
	if err := g.lock(ctx); err != nil {
		return 0, err
	}
	defer g.unlock()

	clones, err := g.source.clones()
	if err == nil {
		g.clones.Store(clones)
	}
	return clones, err
}

func (g *Generator) lock(ctx context.Context) error {
	select {
	case g.turn <- struct{}{}:
	default:
		select {
		case g.turn <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if g.closed.Load() {
		g.unlock()
		return ErrClosed
	}
	return nil
}

func (g *Generator) unlock() {
	<-g.turn
}

func lesser(a, b int64) int64 {
	if a < b {
		return a
	}
	return b
}

func greater(a, b int64) int64 {
	if a > b {
		return a
	}
	return b
}
