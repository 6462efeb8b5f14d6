// SPDX-License-Identifier: MIT

package devsnowflake

import (
	"runtime"
	"strings"
	"syscall"
	"unsafe"
)

// From <linux/snowflake.h>.
const (
	iocInfo          = 0xD900
	iocReserve       = 0xD903
	infoMagic        = 0x736e6f77
	layoutMachineLow = 1 << 0
)

// What package syscall lacks.
const (
	pollIn          = 0x1
	pollPri         = 0x2
	madvWipeOnFork  = 18
	mremapMayMove   = 1
	mremapFixed     = 2
	mremapDontUnmap = 4
)

// info is the start of struct snowflake_info.
type info struct {
	size, magic                                     uint32
	epochMS                                         uint64
	tickMS, layoutFlags                             uint32
	timeBits, machineBits, sequenceBits, workerBits uint8
	_                                               [44]byte
	incarnation                                     uint64
}

// reservation is struct snowflake_reserve.
type reservation struct {
	size, _, count, _    uint32
	first, _, generation uint64
}

func (i *info) layout() Layout {
	return Layout{
		EpochMS:      int64(i.epochMS),
		TickMS:       int64(i.tickMS),
		TimeBits:     int(i.timeBits),
		MachineBits:  int(i.machineBits),
		SequenceBits: int(i.sequenceBits),
		WorkerBits:   int(i.workerBits),
		MachineLow:   i.layoutFlags&layoutMachineLow != 0,
	}
}

func getInfo(fd int) (info, error) {
	i := info{size: uint32(unsafe.Sizeof(info{}))}
	err := ioctl(fd, iocInfo, unsafe.Pointer(&i))
	return i, err
}

func reserve(fd int, count int64) (reservation, error) {
	r := reservation{size: uint32(unsafe.Sizeof(reservation{})), count: uint32(count)}
	err := ioctl(fd, iocReserve, unsafe.Pointer(&r))
	return r, err
}

func ioctl(fd int, request uintptr, arg unsafe.Pointer) error {
	// These two spell _IO() with a direction bit.
	if strings.HasPrefix(runtime.GOARCH, "ppc") || strings.HasPrefix(runtime.GOARCH, "mips") {
		request |= 1 << 29
	}
	// The file is non-blocking, so the scheduler need not know.
	if _, _, errno := syscall.RawSyscall(syscall.SYS_IOCTL, uintptr(fd), request, uintptr(arg)); errno != 0 {
		return errno
	}
	return nil
}

// ready reports whether one of events has come. It does not wait.
func ready(fd int, events int16) bool {
	device := struct {
		fd              int32
		events, revents int16
	}{fd: int32(fd), events: events}
	var timeout syscall.Timespec
	count, _, errno := syscall.RawSyscall6(syscall.SYS_PPOLL, uintptr(unsafe.Pointer(&device)), 1,
		uintptr(unsafe.Pointer(&timeout)), 0, 0, 0)
	return errno == 0 && count > 0
}

// cover puts the anonymous page from in the place of the page to. Both stay readable
// throughout. mmap could do it too, but takes other arguments on some architectures.
func cover(to, from []byte) error {
	size := uintptr(len(from))
	_, _, errno := syscall.Syscall6(syscall.SYS_MREMAP, uintptr(unsafe.Pointer(&from[0])), size, size,
		mremapMayMove|mremapFixed|mremapDontUnmap, uintptr(unsafe.Pointer(&to[0])), 0)
	if errno != 0 {
		return errno
	}
	return nil
}
