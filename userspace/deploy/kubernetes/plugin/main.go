// SPDX-License-Identifier: MIT

// Command snowflake-device-plugin offers /dev/snowflake to the kubelet, which
// then gives it to each container that asks for snowflake.local/device.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	api "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
)

const retryPause = time.Second

// run keeps the plugin registered with the kubelet whose sockets are in dir,
// until ctx ends.
func run(ctx context.Context, dir string) {
	var logged string

	for {
		err := serve(ctx, dir)
		if ctx.Err() != nil {
			return
		}
		if err.Error() != logged {
			logged = err.Error()
			log.Printf("%v; registering again", err)
		}
		time.Sleep(retryPause)
	}
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("snowflake-device-plugin: ")
	if len(os.Args) > 1 {
		log.Print("this program takes no arguments")
		os.Exit(2)
	}
	if _, err := os.Stat(api.DevicePluginPath); err != nil {
		log.Fatalf("cannot reach the kubelet's directory: %v", err)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	run(ctx, api.DevicePluginPath)
}
