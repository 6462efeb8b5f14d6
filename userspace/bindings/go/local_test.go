// SPDX-License-Identifier: MIT

package devsnowflake

import (
	"context"
	"sync/atomic"
	"testing"
)

// steady gives runs of 1,000 ids, and leaves it to the test to end them.
type steady struct {
	choppy
	life atomic.Uint64
}

func (s *steady) reserve(context.Context, int64, int64, wait) (run, error) {
	s.kept.Store(s.generation.Load())
	s.next += 1000
	return run{s.next, 1000}, nil
}

// busyLocal returns a Local that holds a private run, of ids below 2,000.
func busyLocal(t *testing.T) (*Local, *steady) {
	s := new(steady)
	s.generation.Store(1)
	l := newGenerator(s, presets[0].Layout, &s.generation, &s.kept, &s.life).Local()
	for i := int64(0); i < 500; i++ {
		if id := must(l.Next()); id != 1000+i {
			t.Fatalf("id %d is %d", i, id)
		}
	}
	if l.next == l.end {
		t.Fatal("it has no private run")
	}
	return l, s
}

func TestAPrivateRunEndsWithItsGeneration(t *testing.T) {
	l, s := busyLocal(t)
	s.generation.Add(1)
	if id := must(l.Next()); id != 2000 {
		t.Errorf("got %d", id)
	}
}

func TestAPrivateRunEndsInAForkedChildThatHasDrawnAgain(t *testing.T) {
	l, s := busyLocal(t)
	s.kept.Store(0)
	s.life.Store(0)
	must(l.g.Next())
	if id := must(l.NextContext(context.Background())); id != 2001 {
		t.Errorf("got %d", id)
	}
}

func TestAPrivateRunEndsWithItsGenerator(t *testing.T) {
	l, _ := busyLocal(t)
	l.g.Close()
	if id, err := l.Next(); err != ErrClosed {
		t.Errorf("got %d, %v", id, err)
	}
}

func TestALocalLeavesMostOfARunToOthers(t *testing.T) {
	l, _ := busyLocal(t)
	if id := must(l.g.Next()); id <= 1500 || id > 1625 {
		t.Errorf("after 500 ids, it had taken those below %d", id)
	}
}
