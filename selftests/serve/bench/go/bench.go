// SPDX-License-Identifier: GPL-2.0-only

// The parts of bench.sh that are in Go.
package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strconv"
	"time"

	"devsnowflake"
	"github.com/bwmarrin/snowflake"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// peer is the service that a team would write for itself.
func peer(address string) {
	node := must(snowflake.NewNode(1))
	http.HandleFunc("/v1/ids", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Content-Type", "text/plain")
		io.WriteString(w, node.Generate().String()+"\n")
	})
	log.Fatal(http.ListenAndServe(address, nil))
}

// ceiling draws size ids a call. It prints the percentage of twitter's ceiling that it got in
// each of five seconds, after one to warm up.
func ceiling(server string, size int) {
	g := must(devsnowflake.OpenWith(devsnowflake.Options{URL: []string{server}}))
	ids := make([]int64, size)
	for round := 0; round <= 5; round++ {
		start, count := time.Now(), 0
		for time.Since(start) < time.Second {
			for end := count + 4096; count < end; count += size {
				if err := g.Fill(ids); err != nil {
					log.Fatal(err)
				}
			}
		}
		if round > 0 {
			fmt.Println(100 * float64(count) / 4_096_000 / time.Since(start).Seconds())
		}
	}
}

func main() {
	switch args := os.Args[2:]; os.Args[1] {
	case "peer":
		peer(args[0])
	case "ceiling":
		ceiling(args[0], must(strconv.Atoi(args[1])))
	default:
		log.Fatal("unknown command")
	}
}
