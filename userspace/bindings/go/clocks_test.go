// SPDX-License-Identifier: MIT

package devsnowflake

import (
	"testing"
	"time"
)

func TestTheRealClocksAreRead(t *testing.T) {
	before := readClocks()
	time.Sleep(20 * time.Millisecond)
	after := readClocks()
	if after.wall-before.wall < 10*time.Millisecond || after.monotonic-before.monotonic < 10*time.Millisecond {
		t.Errorf("from %v to %v", before, after)
	}
}
