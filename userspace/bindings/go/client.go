// SPDX-License-Identifier: MIT

package devsnowflake

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"
)

const (
	fetchMax = 1 << 16
	// growthMax limits a fetch to this many times the ids that showed the demand for it.
	growthMax = 8
)

// A moment is a reading of both clocks. The monotonic one may stand still while a machine is
// frozen, and the wall clock may be set back.
type moment struct {
	wall, monotonic time.Duration
}

func readClocks() moment {
	now := time.Now()
	return moment{time.Duration(now.UnixNano()), now.Sub(started)}
}

func (m moment) since(then moment) time.Duration {
	return time.Duration(greater(int64((m.wall - then.wall).Abs()), int64(m.monotonic-then.monotonic)))
}

// A heldRun is count ids, a step apart, from a request that was sent at that moment.
type heldRun struct {
	first, count, step int64
	sent               moment
}

// A fetch has its result once done is closed.
type fetch struct {
	done chan struct{}
	err  error
}

// An order is one call's ids, of which done are filled in. It starts again if its first ids
// grow too old while it waits for the rest. A large order must still end, so from then on only
// a single wait of over the longest age starts it again.
type order struct {
	ids       []int64
	done      int
	since     moment
	restarted bool
}

// A client keeps a prefetch buffer of ids from snowflake-serve, and refills it ahead of need.
type client struct {
	servers *servers // Only the fetch in flight may ask them.
	life    context.Context
	end     context.CancelFunc

	mu       sync.Mutex // It guards all below.
	layout   Layout
	buffer   []heldRun
	left     int64 // ids in the buffer
	low      int64 // A draw that leaves fewer starts a fetch.
	inFlight *fetch
	// When the last batch arrived, and how many ids have been drawn since.
	arrived moment
	drawn   int64
}

func openClient(options Options) (*Generator, error) {
	if options.MaxAge < 0 {
		return nil, errors.New("devsnowflake: MaxAge may not be negative")
	}
	if options.MaxAge == 0 {
		options.MaxAge = time.Second
	}
	if options.Timeout < 0 || options.Timeout > time.Hour {
		return nil, errors.New("devsnowflake: Timeout may not be negative, or over an hour")
	}
	if options.Timeout == 0 {
		options.Timeout = 2 * time.Second
	}
	s, err := newServers(options)
	if err != nil {
		return nil, err
	}
	c := &client{servers: s, layout: options.Layout}
	c.life, c.end = context.WithCancel(context.Background())
	// The generator's own run stays empty, so that every draw comes here to be checked for age.
	g := newGenerator(nil, Layout{}, &never, &never, &never)
	g.client = c
	return g, nil
}

// SetToken replaces the token of later requests. Any goroutine may call it at any time. It does
// nothing to a generator that has no servers.
func (g *Generator) SetToken(token string) error {
	if g.client == nil {
		return nil
	}
	return g.client.servers.setToken(token)
}

func (c *client) next(ctx context.Context) (run, error) {
	var id [1]int64
	err := c.fill(ctx, id[:])
	return run{id[0], 1}, err
}

func (c *client) fill(ctx context.Context, ids []int64) error {
	for o := (order{ids: ids}); c.life.Err() == nil; {
		f := c.take(&o)
		if o.done == len(ids) {
			return nil
		}
		select {
		case <-f.done:
			if f.err != nil && c.life.Err() == nil {
				return f.err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return ErrClosed
}

// take fills what it can of an order. If that is not all, the fetch is the one to wait for.
func (c *client) take(o *order) *fetch {
	c.mu.Lock()
	defer c.mu.Unlock()

	now := c.servers.now()
	if o.done > 0 && now.since(o.since) > c.servers.maxAge {
		o.done, o.restarted = 0, true
	}
	ids, taken := o.ids[o.done:], 0
	for taken < len(ids) && len(c.buffer) > 0 {
		r := &c.buffer[0]
		if now.since(r.sent) <= c.servers.maxAge {
			if o.done+taken == 0 {
				o.since = r.sent
			}
			for ; taken < len(ids) && r.count > 0; taken++ {
				ids[taken] = r.first
				r.first += r.step
				r.count--
				c.left--
			}
			if r.count > 0 {
				break
			}
		}
		c.left -= r.count
		c.buffer = c.buffer[1:]
	}
	c.drawn += int64(taken)
	o.done += taken
	if o.restarted {
		o.since = now
	}

	if need := int64(len(ids) - taken); c.inFlight == nil && (need > 0 || c.left < c.low) {
		c.inFlight, c.low = &fetch{done: make(chan struct{})}, 0
		go c.refill(c.inFlight, c.layout, need, c.demand(now))
	}
	return c.inFlight
}

// demand returns how many ids a quarter of the longest age needs. The rate is measured from the
// last arrival, so that waiting for a distant server does not pass for a lack of demand.
func (c *client) demand(now moment) int64 {
	elapsed := greater(int64(now.since(c.arrived)), 1)
	return int64(float64(c.drawn) * math.Min(float64(c.servers.maxAge)/4/float64(elapsed), growthMax))
}

func (c *client) refill(f *fetch, wanted Layout, need, demand int64) {
	count := lesser(greater(greater(need, demand), 1), fetchMax)
	b, err := c.servers.fetch(c.life, wanted, count)

	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil {
		c.layout, c.buffer, c.left = b.layout, append(c.buffer, b.runs...), c.left+b.count
		c.arrived, c.drawn = c.servers.now(), 0
		// A caller that comes seldom gets what it needs, and nothing ahead.
		if demand > need {
			c.low = b.count/2 + 1
		}
	}
	c.inFlight, f.err = nil, err
	close(f.done)
}

func (c *client) knownLayout() Layout {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.layout
}

func (c *client) learnLayout() Layout {
	if c.knownLayout() == (Layout{}) {
		_, _ = c.next(context.Background()) // The program's own next draw gives the cause.
	}
	return c.knownLayout()
}

func (c *client) close() error {
	c.end()
	c.servers.transport.CloseIdleConnections()
	return nil
}
