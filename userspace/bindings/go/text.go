// SPDX-License-Identifier: MIT

package devsnowflake

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// textKeys has the range of each number in a layout's text, and what that number sets.
var textKeys = map[string]struct {
	low, high uint64
	set       func(*Layout, int64)
}{
	"epoch_ms":      {0, epochMax, func(l *Layout, n int64) { l.EpochMS = n }},
	"tick_ms":       {1, tickMax, func(l *Layout, n int64) { l.TickMS = n }},
	"time_bits":     {1, 63, func(l *Layout, n int64) { l.TimeBits = int(n) }},
	"machine_bits":  {0, 61, func(l *Layout, n int64) { l.MachineBits = int(n) }},
	"sequence_bits": {1, 62, func(l *Layout, n int64) { l.SequenceBits = int(n) }},
	"machine_low":   {0, 1, func(l *Layout, n int64) { l.MachineLow = n == 1 }},
	"worker_bits":   {0, 61, func(l *Layout, n int64) { l.WorkerBits = int(n) }},
	"not_before_ms": {0, math.MaxInt64, nil}, // It is for the module, and changes no layout.
}

// ParseLayout reads a preset's name, the module's parameters that override its fields, or
// both, as in "discord" or "twitter epoch_ms=1700000000000". The line that "snowflake match"
// prints is such a text.
func ParseLayout(text string) (Layout, error) {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n\v\f\r\u00a0", r) })
	if len(words) == 0 {
		return Layout{}, errors.New("devsnowflake: the layout is empty; name a preset, such as twitter")
	}
	l, given := presets[0].Layout, map[string]int64{}
	for _, word := range words {
		key, value := splitWord(word)
		if _, again := given[key]; again {
			return Layout{}, fmt.Errorf("devsnowflake: %q gives %s a second time", word, key)
		}
		var err error
		if key == "layout" {
			given[key] = 0
			l, err = Preset(value)
		} else {
			given[key], err = parseNumber(word, key, value)
		}
		if err != nil {
			return Layout{}, err
		}
	}
	return l.override(given)
}

// splitWord spells out the two short forms: a preset's name, and machine_low.
func splitWord(word string) (key, value string) {
	key, value, pair := strings.Cut(word, "=")
	if _, known := textKeys[key]; !pair && !known {
		return "layout", word
	}
	if word == "machine_low" {
		return key, "1"
	}
	return key, value
}

func parseNumber(word, key, value string) (int64, error) {
	limits, known := textKeys[key]
	if !known {
		return 0, fmt.Errorf("devsnowflake: %q is not part of a layout, which has layout, epoch_ms, "+
			"tick_ms, time_bits, machine_bits, sequence_bits, machine_low and worker_bits", word)
	}
	if len(value) > 18 {
		return 0, fmt.Errorf("devsnowflake: %q needs a decimal number of up to 18 digits", word)
	}
	number, err := strconv.ParseUint(value, 10, 64)
	if err != nil || number < limits.low || number > limits.high {
		return 0, fmt.Errorf("devsnowflake: %q needs a decimal number from %d to %d",
			word, limits.low, limits.high)
	}
	return int64(number), nil
}

func (l Layout) override(given map[string]int64) (Layout, error) {
	// A preset's split of the machine id lasts as long as that field's width.
	if bits, ok := given["machine_bits"]; ok && int(bits) != l.MachineBits {
		l.WorkerBits = 0
	}
	for key, value := range given {
		if set := textKeys[key].set; set != nil {
			set(&l, value)
		}
	}
	if err := l.check(); err != nil {
		return Layout{}, fmt.Errorf("%w, in %q", err, l.text())
	}
	return l, nil
}

// text is the reverse of ParseLayout. As a String method it would change what programs print.
func (l Layout) text() string {
	for _, p := range presets {
		if p.Layout == l {
			return "layout=" + p.name
		}
	}
	low := 0
	if l.MachineLow {
		low = 1
	}
	return fmt.Sprintf("epoch_ms=%d tick_ms=%d time_bits=%d machine_bits=%d sequence_bits=%d "+
		"machine_low=%d worker_bits=%d",
		l.EpochMS, l.TickMS, l.TimeBits, l.MachineBits, l.SequenceBits, low, l.WorkerBits)
}
