// SPDX-License-Identifier: GPL-2.0-only

// What the probe needs of a client, and the package does not export.

package main

import (
	"os"
	"reflect"
	"strings"
	"sync"
	"time"

	"devsnowflake"
)

// moment has the fields of the package's own.
type moment struct{ wall, monotonic time.Duration }

func milliseconds(text string) time.Duration {
	return time.Duration(number(text)) * time.Millisecond
}

// field returns the address of a field of g's client.
func field[T any](g *devsnowflake.Generator, path ...string) *T {
	value := reflect.ValueOf(g).Elem().FieldByName("client")
	for _, name := range path {
		value = value.Elem().FieldByName(name)
	}
	return (*T)(value.Addr().UnsafePointer())
}

func rig(g *devsnowflake.Generator, clocks string) {
	if clocks != "" {
		*field[func() moment](g, "servers", "now") = func() moment {
			wall, monotonic, _ := strings.Cut(must(os.Readlink(clocks)), " ")
			return moment{milliseconds(wall), milliseconds(monotonic)}
		}
	}
}

func settle(g *devsnowflake.Generator) {
	mu := field[sync.Mutex](g, "mu")
	for busy := true; busy; time.Sleep(50 * time.Microsecond) {
		mu.Lock()
		busy = *field[*struct{}](g, "inFlight") != nil
		mu.Unlock()
	}
}
