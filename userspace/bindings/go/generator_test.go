// SPDX-License-Identifier: MIT

package devsnowflake

import (
	"context"
	"math/rand"
	"sort"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// choppy gives short runs, which follow each other without a gap and often end early.
type choppy struct {
	generation, kept atomic.Uint64
	next             int64
}

func (c *choppy) reserve(context.Context, int64, int64, wait) (run, error) {
	r := run{c.next, 1 + rand.Int63n(8)}
	c.next += r.count
	c.kept.Store(c.generation.Add(uint64(rand.Intn(2))))
	if rand.Intn(8) == 0 {
		c.generation.Add(1)
	}
	return r, nil
}

func (*choppy) clones() (int64, error) { return 0, nil }
func (*choppy) close() error           { return nil }

// race has goroutines draw count ids each, and checks that they rise and that none repeats.
// Every other one draws through a Local.
func race(t *testing.T, count int, generators ...*Generator) {
	t.Helper()
	all := make([]int64, count*len(generators))
	var done sync.WaitGroup
	for i, g := range generators {
		done.Add(1)
		go func(g *Generator, local bool, ids []int64) {
			defer done.Done()
			next, batch := g.Next, 3
			if local {
				next, batch = g.Local().Next, 0
			}
			for i := 0; i < len(ids); i += 10 {
				err := g.Fill(ids[i : i+batch])
				for j := batch; j < 10 && err == nil; j++ {
					ids[i+j], err = next()
				}
				if err != nil {
					t.Error(err)
					return
				}
			}
			if !sort.SliceIsSorted(ids, func(i, j int) bool { return ids[i] < ids[j] }) {
				t.Error("a goroutine's ids fell")
			}
		}(g, i%2 == 1, all[i*count:][:count])
	}
	done.Wait()

	sort.Slice(all, func(i, j int) bool { return all[i] < all[j] })
	for i := 1; i < len(all); i++ {
		if all[i] == all[i-1] {
			t.Fatalf("%d was given twice", all[i])
		}
	}
}

func TestRaceForShortRuns(t *testing.T) {
	c := new(choppy)
	g := newGenerator(c, presets[0].Layout, &c.generation, &c.kept, new(atomic.Uint64))
	race(t, 500_000, g, g, g, g)
}

func TestStandInsRepeatNothingOfEachOther(t *testing.T) {
	race(t, 2000, must(NewStandIn(StandInOptions{})), must(NewStandIn(StandInOptions{})))
}

// firsts returns the first id of each of 20 ticks.
func firsts(g *Generator) (parts []Parts) {
	for len(parts) < 20 {
		id, _ := g.Next()
		p, _ := g.Layout().Decode(id)
		if len(parts) == 0 || p.Time != parts[len(parts)-1].Time {
			parts = append(parts, p)
		}
	}
	return parts
}

func TestStandInLeavesToChanceOnlyWhatIsNotGiven(t *testing.T) {
	layout, _ := ParseLayout("epoch_ms=1 machine_bits=8 sequence_bits=14")
	for machine, wanted := range map[int64]bool{0: true, 3: false} {
		layout.EpochMS++ // Stand-ins with one layout would share a position.
		places := map[int64]bool{}
		for _, p := range firsts(must(NewStandIn(StandInOptions{Layout: layout, Machine: machine}))) {
			places[p.Sequence] = true
		}
		if wanted && len(places) < 15 || !wanted && (len(places) != 1 || !places[0]) {
			t.Errorf("with machine %d, ticks began at %v", machine, places)
		}
	}
}

func TestTheRealClocksAreRead(t *testing.T) {
	before := readClocks()
	time.Sleep(20 * time.Millisecond)
	after := readClocks()
	if after.wall-before.wall < 10*time.Millisecond || after.monotonic-before.monotonic < 10*time.Millisecond {
		t.Errorf("from %v to %v", before, after)
	}
}
