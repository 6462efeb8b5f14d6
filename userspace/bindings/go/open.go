// SPDX-License-Identifier: MIT

package devsnowflake

import (
	"errors"
	"time"
)

// Options are the settings of [OpenWith].
type Options struct {
	// Layout is the layout of the program's data, as from [ParseLayout]. The ids have it,
	// whichever layout the module was loaded with. The zero value takes the host's own.
	Layout Layout

	// URL has the base URLs of servers that run snowflake-serve. With any, the ids come from
	// them instead of the device, in batches that are fetched ahead of need. They rise for as
	// long as one host answers. A draw fails once each server has failed twice.
	// With no Layout, that of the first answer is kept.
	URL []string
	// Token is the servers' password, if they have one. [Generator.SetToken] replaces it.
	Token string
	// MaxAge is how long a fetched id may be held before it is dropped. Zero means 1 second.
	MaxAge time.Duration
	// Timeout is how long one request may take, up to an hour. Zero means 2 seconds.
	Timeout time.Duration

	_ [0]func() // Fields will be added, so programs must name them, and may not compare Options.
}

// OpenWith opens /dev/snowflake. It needs no grant: only drawing does. It fails with
// [ErrLayout] if the host's ids cannot be translated into the stated layout.
//
// With a URL it opens nothing and makes no request, so it is a draw that gives ErrLayout.
func OpenWith(options Options) (*Generator, error) {
	if options.Layout != (Layout{}) {
		if err := options.Layout.check(); err != nil {
			return nil, err
		}
	}
	if len(options.URL) > 0 {
		return openClient(options)
	}
	if options.Token != "" || options.MaxAge != 0 || options.Timeout != 0 {
		return nil, errors.New("devsnowflake: Token, MaxAge and Timeout need a URL")
	}
	return openDevice(options.Layout)
}

// Open is [OpenWith] without options, so its ids have whichever layout the host has.
func Open() (*Generator, error) {
	return OpenWith(Options{})
}
