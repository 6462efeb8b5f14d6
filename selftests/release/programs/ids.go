// SPDX-License-Identifier: GPL-2.0-only

package main

import (
	"fmt"

	"devsnowflake"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	layout := must(devsnowflake.ParseLayout("twitter"))
	g := must(devsnowflake.OpenWith(devsnowflake.Options{Layout: layout}))
	defer g.Close()

	first, batch := must(g.Next()), make([]int64, 2)
	must(batch, g.Fill(batch))
	fmt.Printf("%d\n%d\n%d\n%d\n", first, batch[0], batch[1], must(layout.Decode(first)).Machine)
}
