// SPDX-License-Identifier: MIT

package devsnowflake

import (
	"context"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

const (
	grantWait = 5 * time.Second
	runMax    = 1 << 18
	// lifeOffset keeps the life out of the cache line that each refill writes.
	lifeOffset = 128
)

type device struct {
	fd     int
	poller *poller // It owns fd.
	translation
	// page is the kernel's, and wiped is zero in a forked child. Each holds a generation.
	page, wiped []byte

	incarnation uint64
	cloned      int64

	// Of the last run: its tick, the length asked for, whether it was asked for within the
	// tick of the run before it, and whether its own tick had ended when it arrived.
	tick, length int64
	soon, late   bool
}

func openDevice(stated Layout) (*Generator, error) {
	const flags = syscall.O_RDONLY | syscall.O_CLOEXEC | syscall.O_NOCTTY | syscall.O_NONBLOCK
	fd, err := syscall.Open(devicePath, flags, 0)
	if err != nil {
		return nil, deviceError("open", explain(err))
	}
	d := &device{fd: fd, poller: newPoller(fd)}
	if err := d.init(stated); err != nil {
		d.destroy()
		return nil, deviceError("open", explain(err))
	}

	g := newGenerator(d, d.stated, firstWord(d.page), firstWord(d.wiped), firstWord(d.wiped[lifeOffset:]))
	// Callers that race with Close still read the pages, so those last as long as g.
	runtime.SetFinalizer(g, func(*Generator) { d.destroy() })
	return g, nil
}

func (d *device) init(stated Layout) error {
	info, err := getInfo(d.fd)
	// A sandbox that forbids the ioctl is no proof of another device.
	if err == syscall.EACCES {
		return err
	}
	if info.magic != infoMagic {
		return syscall.ENOTTY
	}
	d.incarnation = info.incarnation
	if stated == (Layout{}) {
		stated = info.layout()
	}
	if d.translation, err = newTranslation(info.layout(), stated); err != nil {
		return err
	}

	size := os.Getpagesize()
	if d.page, err = syscall.Mmap(d.fd, 0, size, syscall.PROT_READ, syscall.MAP_SHARED); err != nil {
		return err
	}
	d.wiped, err = syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE,
		syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		return err
	}
	return syscall.Madvise(d.wiped, madvWipeOnFork)
}

func firstWord(page []byte) *atomic.Uint64 {
	return (*atomic.Uint64)(unsafe.Pointer(&page[0]))
}

// current reports whether the last run may still be used.
func (d *device) current() bool {
	return firstWord(d.page).Load() == firstWord(d.wiped).Load()
}

// runLength is the rule of the C library's pace.h, and one table tests both. A run doubles if
// the last one was used up within its tick, and halves if three quarters of it were left.
func runLength(length, left int64, inTime bool, sequenceBits int) int64 {
	if left == 0 && inTime {
		length *= 2
	} else if left > 0 && left >= length/4*3 {
		length /= 2
	}
	return greater(lesser(length, lesser(1<<sequenceBits/4, runMax)), 1)
}

func (d *device) reserve(ctx context.Context, unused, need int64, w wait) (run, error) {
	if d.late {
		unused = 0 // Such a run says nothing about demand.
	}
	for {
		// The kernel arms no timer for a run of one id, which stays current after its tick.
		current := d.current()
		inTime := d.length > 1 && current || d.length == 1 && d.soon
		length := runLength(d.length, unused, inTime, d.host.SequenceBits)
		r, err := reserve(d.fd, greater(length, need))
		if err == nil {
			return d.accept(r, length, current)
		}
		unused = 0
		if err := d.await(ctx, err, w); err != nil {
			return run{}, err
		}
	}
}

// accept makes r the last run. The one before it was current, or not, when r was asked for.
func (d *device) accept(r reservation, length int64, current bool) (run, error) {
	first, err := d.apply(int64(r.first))
	if err != nil {
		return run{}, deviceError("draw", err)
	}
	tick := int64(r.first >> d.host.timeShift())
	// If the generation changed during the call, the call waited out that tick.
	waited := firstWord(d.wiped).Swap(r.generation) != r.generation && current
	d.tick, d.length, d.soon, d.late = tick, length, tick == d.tick || waited, !d.current()
	return run{first, int64(r.count)}, nil
}

// await returns nil when a reservation that failed with cause is worth another try.
func (d *device) await(ctx context.Context, cause error, w wait) error {
	events := int16(pollIn)
	if cause == syscall.EAGAIN {
		events |= pollPri // The grant may end meanwhile.
	}
	for cause == syscall.EAGAIN || cause == syscall.ENODATA && uptime()-w.since < grantWait {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case w.closed.Load():
			return ErrClosed
		case d.poller.wait(events):
			return nil
		}
	}
	return deviceError("draw", explain(cause))
}

func (d *device) clones() (int64, error) {
	info, err := getInfo(d.fd)
	if err != nil {
		return 0, deviceError("draw", explain(err))
	}
	if info.incarnation != d.incarnation {
		d.incarnation = info.incarnation
		d.cloned++
	}
	return d.cloned, nil
}

func (d *device) close() error {
	d.poller.close()
	// The kernel's page would pin the module until the garbage collector came.
	if err := cover(d.page, d.wiped); err != nil {
		return deviceError("close", err)
	}
	return nil
}

// destroy frees whatever d has. There is nobody to tell of an error.
func (d *device) destroy() {
	d.poller.close()
	_ = syscall.Munmap(d.page)
	_ = syscall.Munmap(d.wiped)
}
