// SPDX-License-Identifier: MIT

package devsnowflake

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// StandInOptions shape a stand-in. The zero value is the twitter layout, the real clock and a
// random machine id.
type StandInOptions struct {
	Layout Layout
	// Machine is the machine id. If it is 0 and Now is nil, the process picks its machine id
	// and its place in each tick at random, so that processes seldom repeat each other.
	Machine int64
	// Now replaces time.Now, and may stand still. With it the count starts afresh, so a
	// test gets the same ids on every run.
	Now func() time.Time
}

// NewStandIn returns a Generator whose ids are sure to be unique in this process only: for
// tests and laptops. It needs no device. A full tick borrows from the next one, and never waits.
func NewStandIn(options StandInOptions) (*Generator, error) {
	s := &standIn{StandInOptions: options, positions: new(sync.Map)}
	if s.Layout == (Layout{}) {
		s.Layout = presets[0].Layout
	}
	if err := s.Layout.check(); err != nil {
		return nil, err
	}
	if err := checkRange("Machine", s.Machine, 0, mask(s.Layout.MachineBits)); err != nil {
		return nil, err
	}
	if s.Now == nil {
		s.Now, s.positions = time.Now, &sharedPositions
		if s.scatter = s.Machine == 0; s.scatter {
			pickMachine.Do(func() { randomMachine = random() })
			s.Machine = randomMachine & mask(s.Layout.MachineBits)
		}
	}
	return newGenerator(s, s.Layout, &never, &never, new(atomic.Uint64)), nil
}

// A position counts ids from the epoch. Each period of this many ticks has a next one of its own,
// so that ids can follow a clock back from the future, and still never repeat.
const periodTicks = 1 << 16

// A counter has no other field of the layout, so two spellings of one layout count together.
type counter struct {
	epochMS, tickMS int64
	sequenceBits    int
	period          int64
}

// Stand-ins on the real clock use sharedPositions, so that none repeats another.
var sharedPositions sync.Map

var (
	pickMachine   sync.Once
	randomMachine int64
)

// random does not use math/rand, to which every process may give the same seed.
func random() (bits int64) {
	if err := binary.Read(rand.Reader, binary.LittleEndian, &bits); err != nil {
		panic(err) // As crypto/rand itself does, since Go 1.24.
	}
	return bits
}

type standIn struct {
	StandInOptions
	// positions has an *atomic.Uint64 for each counter.
	positions *sync.Map
	// scatter begins each tick at a random sequence.
	scatter bool
}

func (s *standIn) reserve(context.Context, int64, int64, wait) (run, error) {
	l := s.Layout
	now := l.tickAt(s.Now().UnixMilli())
	if now < 0 {
		return run{}, errors.New("devsnowflake: the stand-in's clock is before the layout's epoch")
	}
	for {
		key := counter{l.EpochMS, l.TickMS, l.SequenceBits, now / periodTicks}
		stored, _ := s.positions.LoadOrStore(key, new(atomic.Uint64))
		position := stored.(*atomic.Uint64)
		next := position.Load()
		tick, sequence := int64(next>>l.SequenceBits), int64(next)&mask(l.SequenceBits)
		if tick < now {
			tick, sequence = now, 0
		}
		if tick >= l.ticks() {
			return run{}, ErrSpent
		}
		if tick/periodTicks != key.period {
			now = tick // A full period borrows from the next.
			continue
		}
		if s.scatter && sequence == 0 {
			sequence = random() & mask(l.SequenceBits)
		}
		if position.CompareAndSwap(next, uint64(tick<<l.SequenceBits|sequence)+1) {
			id := tick<<l.timeShift() | s.Machine<<l.machineShift() | sequence<<l.sequenceShift()
			return run{first: id, count: 1}, nil
		}
	}
}

func (*standIn) clones() (int64, error) { return 0, nil }
func (*standIn) close() error           { return nil }
