// SPDX-License-Identifier: MIT

package devsnowflake

import (
	"errors"
	"io/fs"
)

const devicePath = "/dev/snowflake"

// Test for these with [errors.Is]. Likewise, Open fails with [fs.ErrNotExist] without the
// module, and with [fs.ErrPermission] without the right to read the device.
var (
	// ErrNoGrant means that the module has had no machine id to use for 5 seconds.
	ErrNoGrant = errors.New("the module has no valid grant, or may not use it yet; " +
		"'snowflake status --check' on its host gives the cause and the remedy")
	// ErrSpent means that the layout's last tick has passed.
	ErrSpent = errors.New("the layout's time field is spent")
	// ErrClockAhead means that the wall clock went back further than the module allows.
	ErrClockAhead = errors.New("the id clock leads the wall clock by more than max_lead_s; " +
		"correct the wall clock, or wait")
	// ErrLayout means that the host's ids cannot be translated into the stated layout.
	ErrLayout = errors.New("the stated layout cannot be made from the host's")
	// ErrOutsideLayout means that it is before the stated layout's epoch, or after its last tick.
	ErrOutsideLayout = errors.New("the present time is outside the years of the stated layout")
	// ErrClosed means that the generator was closed.
	ErrClosed = errors.New("devsnowflake: the generator is closed")
)

// explained is an error with a text that says how to mend it.
type explained struct {
	error
	text string
}

func (e explained) Error() string { return e.text }
func (e explained) Unwrap() error { return e.error }

func deviceError(op string, err error) error {
	return &fs.PathError{Op: op, Path: devicePath, Err: err}
}
