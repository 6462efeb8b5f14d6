// SPDX-License-Identifier: MIT

package devsnowflake

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

// cases returns the rows of one kind, from a table that tests the C library too.
func cases(t *testing.T, table, kind string) (rows [][]string) {
	t.Helper()
	_, self, _, _ := runtime.Caller(0)
	top := filepath.Join(self, "../../../..")
	if _, err := os.Stat(filepath.Join(top, "dkms.conf")); err != nil {
		t.Skip("needs the module's source")
	}
	text, err := os.ReadFile(filepath.Join(top, "selftests/lib", table))
	for _, line := range strings.Split(string(text), "\n") {
		if fields := strings.Split(line, "\t"); fields[0] == kind {
			rows = append(rows, fields[1:])
		}
	}
	if len(rows) == 0 {
		t.Fatalf("no %s in %s: %v", kind, table, err)
	}
	return rows
}

func number(text string) int64 {
	return must(strconv.ParseInt(text, 10, 64))
}

func TestPaceIsTheLibrarys(t *testing.T) {
	if ms := number(cases(t, "pace.tsv", "wait")[0][0]); grantWait.Milliseconds() != ms {
		t.Errorf("the wait is %v, not %d ms", grantWait, ms)
	}
	for _, c := range cases(t, "pace.tsv", "run") {
		if got := runLength(number(c[0]), number(c[1]), c[2] == "1", int(number(c[3]))); got != number(c[4]) {
			t.Errorf("%v: got %d", c, got)
		}
	}
}

func translate(host, stated, id string) (int64, error) {
	translation, err := newTranslation(must(ParseLayout(host)), must(ParseLayout(stated)))
	if err != nil {
		return 0, err
	}
	return translation.apply(number(id))
}

func TestTranslationsAreTheLibrarys(t *testing.T) {
	for _, c := range cases(t, "layouts.tsv", "translate") {
		if id, err := translate(c[0], c[1], c[2]); err != nil || id != number(c[3]) {
			t.Errorf("%q: got %d, %v", c, id, err)
		}
	}
	for _, c := range cases(t, "layouts.tsv", "outside") {
		if id, err := translate(c[0], c[1], c[2]); !errors.Is(err, ErrOutsideLayout) {
			t.Errorf("%q: got %d, %v", c, id, err)
		}
	}
	for _, c := range cases(t, "layouts.tsv", "differs") {
		_, err := translate(c[0], c[1], "0")
		if !errors.Is(err, ErrLayout) || !strings.Contains(err.Error(), "): "+c[2]) {
			t.Errorf("%q: got %v", c, err)
		}
	}
}
