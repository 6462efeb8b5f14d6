// SPDX-License-Identifier: GPL-2.0-only

// Peer makes and reads ids with bwmarrin/snowflake or with Sonyflake.
//
//	peer LIBRARY make MACHINE COUNT   prints "ID,UNIX_MS", by the wall clock
//	peer LIBRARY read                 prints "UNIX_MS MACHINE" for each id on its input
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/bwmarrin/snowflake"
	"github.com/sony/sonyflake"
)

// Not Sonyflake's default, so that no preset fits.
var sonyflakeEpoch = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func generator(library string, machine int) func() int64 {
	if library != "sonyflake" {
		node := must(snowflake.NewNode(int64(machine)))
		return func() int64 { return node.Generate().Int64() }
	}

	flake := must(sonyflake.New(sonyflake.Settings{
		StartTime: sonyflakeEpoch,
		MachineID: func() (uint16, error) { return uint16(machine), nil },
	}))
	return func() int64 { return int64(must(flake.NextID())) }
}

func decode(library string, id int64) (unixMs, machine int64) {
	if library != "sonyflake" {
		return snowflake.ID(id).Time(), snowflake.ID(id).Node()
	}
	made := sonyflakeEpoch.Add(sonyflake.ElapsedTime(uint64(id)))
	return made.UnixMilli(), int64(sonyflake.MachineID(uint64(id)))
}

func main() {
	library := os.Args[1]
	if library == "bwmarrin-2021" {
		snowflake.Epoch = time.Date(2021, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
	}
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()

	if os.Args[2] == "make" {
		next := generator(library, must(strconv.Atoi(os.Args[3])))
		for left := must(strconv.Atoi(os.Args[4])); left > 0; left-- {
			fmt.Fprintf(out, "%d,%d\n", next(), time.Now().UnixMilli())
		}
		return
	}

	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		unixMs, machine := decode(library, must(strconv.ParseInt(in.Text(), 10, 64)))
		fmt.Fprintln(out, unixMs, machine)
	}
}
