// SPDX-License-Identifier: GPL-2.0-only

// Go loads no library, so bench.sh builds this in the place of the package's device_linux.go.

package devsnowflake

import (
	"context"
	"sync/atomic"
	"syscall"
	"time"
)

// mockDevice has 22 sequence bits, gives the longest runs, and makes a system call for each.
type mockDevice struct {
	generation, kept atomic.Uint64
	next             int64
}

func openDevice(Layout) (*Generator, error) {
	d := new(mockDevice)
	layout, err := ParseLayout("machine_bits=0 sequence_bits=22")
	return newGenerator(d, layout, &d.generation, &d.kept, new(atomic.Uint64)), err
}

func (d *mockDevice) reserve(context.Context, int64, int64, wait) (run, error) {
	syscall.Getppid()
	if start := time.Now().UnixMilli() << 22; start > d.next {
		d.next = start
		d.kept.Store(d.generation.Add(1))
	}
	r := run{d.next, 1 << 18}
	d.next += r.count
	return r, nil
}

func (*mockDevice) clones() (int64, error) { return 0, nil }
func (*mockDevice) close() error           { return nil }
