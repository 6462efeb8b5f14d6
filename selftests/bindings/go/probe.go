// SPDX-License-Identifier: GPL-2.0-only

// The commands of probes.sh, in Go.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"devsnowflake"
)

var (
	generator *devsnowflake.Generator
	local     *devsnowflake.Local
	options   devsnowflake.Options
	given     url.Values // to "remote"
	kept      bool
	begun     = make(chan string)
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func device() *devsnowflake.Generator {
	if generator == nil {
		generator = must(devsnowflake.OpenWith(options))
		local = generator.Local()
		rig(generator, given.Get("clocks"))
	}
	return generator
}

// next draws through a Local, whose slow path is that of the generator.
func next() (int64, error) {
	device()
	return local.Next()
}

func number(text string) int64 {
	if text[0] == '-' {
		return must(strconv.ParseInt(text, 10, 64))
	}
	return int64(must(strconv.ParseUint(text, 10, 64)))
}

func parse(text string) (l devsnowflake.Layout) {
	must(fmt.Sscanf(text, "%d,%d,%d,%d,%d,%d,%t", &l.EpochMS, &l.TickMS, &l.TimeBits,
		&l.MachineBits, &l.SequenceBits, &l.WorkerBits, &l.MachineLow))
	return l
}

func show(l devsnowflake.Layout) string {
	return strings.NewReplacer("{", "", "}", "", " ", ",", "true", "1", "false", "0").Replace(fmt.Sprint(l))
}

func join(ids []int64) string {
	return strings.Trim(fmt.Sprint(ids), "[]")
}

func fill(g *devsnowflake.Generator, count int64) []int64 {
	ids := make([]int64, count)
	check(g.Fill(ids))
	return ids
}

func repeat(next func() (int64, error), count int64) (ids []int64) {
	for ; count > 0; count-- {
		ids = append(ids, must(next()))
	}
	return ids
}

func mixed(g *devsnowflake.Generator, rounds int64) string {
	var ids []int64
	for ; rounds > 0; rounds-- {
		ids = append(ids, repeat(g.Next, 90)...)
		ids = append(ids, fill(g, 10)...)
	}
	return strings.ReplaceAll(join(ids), " ", ",")
}

func fork() int64 {
	child, _, errno := syscall.RawSyscall6(syscall.SYS_CLONE, uintptr(syscall.SIGCHLD), 0, 0, 0, 0, 0)
	if errno != 0 {
		panic(errno)
	}
	if child == 0 {
		fmt.Print(must(next()), " ")
		syscall.Exit(0)
	}
	must(syscall.Wait4(int(child), nil, 0, nil))
	return must(next())
}

func standIn(layout string, count int64, machine string, times []string) []int64 {
	options := devsnowflake.StandInOptions{Layout: parse(layout)}
	if machine != "none" {
		options.Machine = number(machine)
	}
	if len(times) > 0 {
		options.Now = func() time.Time {
			now := times[0]
			times = append(times[1:], times[len(times)-1])
			return time.UnixMilli(number(now))
		}
	}
	g := must(devsnowflake.NewStandIn(options))
	return append(repeat(g.Next, 1), fill(g, count-1)...)
}

func run(line string) string {
	command, rest, _ := strings.Cut(line, " ")
	args := strings.Fields(rest)
	switch command {
	case "next":
		return join(repeat(next, number(rest)))
	case "ids":
		return join(repeat(device().Next, number(rest)))
	case "fill", "batch":
		local = device().Local() // The old one may hold ids from below the batch.
		return join(fill(device(), number(rest)))
	case "remote":
		run("close")
		given = must(url.ParseQuery(strings.Join(args, "&")))
		options.URL, options.Token, options.MaxAge, options.Timeout = given["url"], given.Get("token"), 0, 0
		if given.Has("max_age_ms") {
			options.MaxAge = milliseconds(given.Get("max_age_ms"))
		}
		if given.Has("timeout_ms") {
			options.Timeout = milliseconds(given.Get("timeout_ms"))
		}
		if rest != "" {
			device()
		}
		return "remote"
	case "token":
		check(device().SetToken(rest))
		return "replaced"
	case "settle":
		settle(device())
		return "settled"
	case "begin":
		g := device()
		go func() { begun <- answer(func() string { return fmt.Sprint(must(g.Next())) }) }()
		return "begun"
	case "end":
		return <-begun
	case "impatient":
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		return fmt.Sprint(must(device().NextContext(ctx)))
	case "threads":
		g, lists := device(), make(chan string)
		for i := 0; i < 4; i++ {
			go func() { lists <- mixed(g, number(args[0])) }()
		}
		return strings.Join([]string{<-lists, <-lists, <-lists, <-lists}, " ")
	case "fork":
		return fmt.Sprint(fork())
	case "close":
		if generator != nil && !kept {
			check(generator.Close())
		}
		if kept = rest == "keep"; !kept {
			generator = nil
		}
		return "closed"
	case "state":
		run("close")
		options.Layout = devsnowflake.Layout{}
		if rest != "" {
			options.Layout = must(devsnowflake.ParseLayout(rest))
		}
		return "stated"
	case "parse":
		return show(must(devsnowflake.ParseLayout(rest)))
	case "layout":
		return show(device().Layout())
	case "decode":
		p := must(parse(args[0]).Decode(number(args[1])))
		return fmt.Sprint(p.Time.UnixMilli(), p.Machine, p.Sequence, p.Datacenter, p.Worker)
	case "bounds":
		low, high, err := parse(args[0]).Bounds(time.UnixMilli(number(args[1])), time.UnixMilli(number(args[2])))
		check(err)
		return fmt.Sprint(low, high)
	case "standin":
		return join(standIn(args[0], number(args[1]), args[2], args[3:]))
	}
	return "unknown command"
}

func describe(err error) string {
	text := strings.TrimPrefix(err.Error(), "devsnowflake: ")
	if path := new(fs.PathError); errors.As(err, &path) {
		text = path.Err.Error()
	}
	for name, kind := range map[string]error{
		"ErrNotExist":      fs.ErrNotExist,
		"ErrPermission":    fs.ErrPermission,
		"ErrNoGrant":       devsnowflake.ErrNoGrant,
		"ErrSpent":         devsnowflake.ErrSpent,
		"ErrClockAhead":    devsnowflake.ErrClockAhead,
		"ErrLayout":        devsnowflake.ErrLayout,
		"ErrOutsideLayout": devsnowflake.ErrOutsideLayout,
		"ErrClosed":        devsnowflake.ErrClosed,
		"Canceled":         context.Canceled,
		"ENODEV":           syscall.ENODEV,
		"ENOTTY":           syscall.ENOTTY,
	} {
		if errors.Is(err, kind) {
			return name + " " + text
		}
	}
	if strings.HasPrefix(text, "no server") {
		return "error " + text
	}
	return "invalid " + text
}

func answer(work func() string) (text string) {
	defer func() {
		if err := recover(); err != nil {
			text = describe(err.(error))
		}
	}()
	return work()
}

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		fmt.Println(answer(func() string { return run(lines.Text()) }))
	}
}
