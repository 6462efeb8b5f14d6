// SPDX-License-Identifier: MIT

package devsnowflake

import (
	"context"
	"sync"
	"sync/atomic"
)

// A Local is one goroutine's handle on a [Generator]. While it is busy it moves ids from the
// generator's shared run to a private one, so that most calls need no locked instruction and
// write nothing that another core reads.
//
// Its ids are as unique and as fresh as the generator's, and they rise. Within a tick they are
// in no order with ids that were drawn another way. Two goroutines must never use one Local at
// the same time, and it must not be copied: either would repeat ids.
type Local struct {
	_ [0]sync.Mutex // It makes go vet refuse a copy.

	next, end, stride int64
	// The private run is good while the generator's words keep the values that it was taken under.
	generationAt, lifeAt *atomic.Uint64
	generation, life     uint64

	taken int64 // in this generation
	g     *Generator
	_     [56]byte // No two Locals share a cache line.
}

// Local returns a new handle for one goroutine. It needs no closing, and ends when g does.
func (g *Generator) Local() *Local {
	return &Local{stride: g.stride, generationAt: g.generation, lifeAt: g.life, g: g}
}

// Next is like [Generator.Next].
func (l *Local) Next() (int64, error) {
	return l.draw((*Local).refillPatiently)
}

// NextContext is like [Generator.NextContext].
func (l *Local) NextContext(ctx context.Context) (int64, error) {
	return l.draw(func(l *Local) (int64, error) { return l.refill(ctx) })
}

// draw has its slow path as a parameter, since only then is it small enough to be inlined.
func (l *Local) draw(refill func(*Local) (int64, error)) (id int64, err error) {
	id = l.next
	if id != l.end && l.generationAt.Load() == l.generation && l.lifeAt.Load() == l.life {
		l.next += l.stride
		return
	}
	return refill(l)
}

func (l *Local) refillPatiently() (int64, error) {
	return l.refill(context.Background())
}

// refill takes a quarter as many ids as this handle has used in the tick. So a light caller
// takes one id at a time, and no caller wastes much of what it took.
func (l *Local) refill(ctx context.Context) (int64, error) {
	if l.generationAt.Load() != l.generation {
		l.taken = 0
	}
	l.end = l.next
	want := 1 + lesser(l.taken/4, batchMax)
	r, generation := l.g.take(want)
	if r.count <= 0 {
		r, err := l.g.refill(ctx, 1)
		return r.first, err
	}
	count := lesser(want, r.count)
	l.next, l.end = r.first+l.stride, r.first+count*l.stride
	l.generation, l.life = generation, l.g.lives.Load()
	l.taken += count
	return r.first, nil
}
