// SPDX-License-Identifier: MIT

package main

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

const (
	devicePath   = "/dev/snowflake"
	grantEndPath = "/sys/class/misc/snowflake/not_after_ms"
)

// checkGrant rejects a machine id that was given to the module by hand. No record
// covers it, so another node may take the same one from the pool.
func checkGrant() error {
	end, err := os.ReadFile(grantEndPath)
	if string(end) == "-1\n" {
		return errors.New("the module's machine id is not from the pool; reload it with managed=1")
	}
	return err
}

// checkDevice returns why pods should not have the device, or nil if they may.
//
// It polls, since a refused read would count in the module's statistics. It
// opens the device each time, since an open file keeps the module loaded.
func checkDevice() error {
	fd, err := unix.Open(devicePath, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return fmt.Errorf("cannot open %s: %w", devicePath, err)
	}
	defer unix.Close(fd)

	polled := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLPRI}}
	for {
		if _, err = unix.Poll(polled, 0); err != unix.EINTR {
			break
		}
	}

	switch {
	case err != nil:
		return fmt.Errorf("cannot poll %s: %w", devicePath, err)
	case polled[0].Revents&unix.POLLERR != 0:
		return errors.New("the module refuses ids; see 'snowflake status'")
	case polled[0].Revents&unix.POLLPRI != 0:
		return errors.New("the module has no grant; see the log of snowflaked")
	}
	return checkGrant()
}
