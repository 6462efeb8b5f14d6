// SPDX-License-Identifier: GPL-2.0-only

// The parts of bench.sh that are in Go.
package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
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

// distant is a proxy that adds 5 ms to each round trip.
func distant(address, server string) {
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(server)))
	log.Fatal(http.ListenAndServe(address, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(5 * time.Millisecond)
		proxy.ServeHTTP(w, r)
	})))
}

func open(server string) *devsnowflake.Generator {
	return must(devsnowflake.OpenWith(devsnowflake.Options{URL: []string{server}}))
}

// ceiling draws size ids a call. It prints the percentage of twitter's ceiling that it got in
// each of five seconds, after one to warm up.
func ceiling(server string, size int) {
	g, ids := open(server), make([]int64, size)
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

func steady(server string) {
	g, start := open(server), time.Now()
	waits, waited := 0, time.Duration(0)
	for ms := 0; ms < 5000; ms++ {
		time.Sleep(time.Until(start.Add(time.Duration(ms) * time.Millisecond)))
		for i := 0; i < 50; i++ {
			before := time.Now()
			must(g.Next())
			if took := time.Since(before); ms >= 1000 && took > time.Millisecond {
				waits, waited = waits+1, waited+took
			}
		}
	}
	fmt.Println(waits, waited.Nanoseconds())
}

func main() {
	switch args := os.Args[2:]; os.Args[1] {
	case "peer":
		peer(args[0])
	case "distant":
		distant(args[0], args[1])
	case "ceiling":
		ceiling(args[0], must(strconv.Atoi(args[1])))
	case "steady":
		steady(args[0])
	default:
		log.Fatal("unknown command")
	}
}
