// SPDX-License-Identifier: GPL-2.0-only

// bench ours|shared|peer BITS ROUNDS COUNT THREADS: see bench.sh.
package main

import (
	"fmt"
	"log"
	"os"
	"strconv"
	"sync"
	"time"

	"devsnowflake"

	"github.com/bwmarrin/snowflake"
)

const round = 200 * time.Millisecond

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func arg(i int) int {
	return must(strconv.Atoi(os.Args[i]))
}

// source returns a function that any number of goroutines may call, to draw count ids.
func source(who string, bits uint8) func(count int) int64 {
	if who == "peer" {
		snowflake.NodeBits, snowflake.StepBits = 22-bits, bits
		node := must(snowflake.NewNode(0))
		return func(count int) (sum int64) {
			for i := 0; i < count; i++ {
				sum += node.Generate().Int64()
			}
			return sum
		}
	}

	g := must(devsnowflake.Open())
	if who == "shared" {
		return func(count int) (sum int64) {
			for i := 0; i < count; i++ {
				sum += must(g.Next())
			}
			return sum
		}
	}
	return func(count int) (sum int64) {
		local := g.Local()
		for i := 0; i < count; i++ {
			id, err := local.Next()
			if err != nil {
				log.Fatal(err)
			}
			sum += id
		}
		return sum
	}
}

func measure(draw func(int) int64, rounds, count int) {
	for ; rounds > 0; rounds-- {
		start, took, drawn := time.Now(), time.Duration(0), 0
		for ; took < round; took = time.Since(start) {
			draw(count)
			drawn += count
		}
		fmt.Println(took.Nanoseconds(), drawn)
	}
}

func main() {
	draw := source(os.Args[1], uint8(arg(2)))
	var done sync.WaitGroup
	for i := arg(5); i > 0; i-- {
		done.Add(1)
		go func() {
			defer done.Done()
			measure(draw, arg(3), arg(4))
		}()
	}
	done.Wait()
}
