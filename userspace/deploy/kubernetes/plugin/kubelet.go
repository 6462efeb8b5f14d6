// SPDX-License-Identifier: MIT

package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net"
	"os"
	"path/filepath"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	api "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
)

const (
	resourceName = "snowflake.local/device"
	socketName   = "snowflake.sock"

	// How long the kubelet may take to accept a registration and call back.
	registrationLimit = 30 * time.Second
)

// serve registers once, and serves until the kubelet or ctx ends that. It
// returns the reason, which is never nil.
//
// The kubelet holds one ListAndWatch call open for as long as it knows the
// plugin. Whether it restarts or only drops the plugin, that call ends, so
// there is no need to watch its directory.
func serve(ctx context.Context, dir string) error {
	socket := filepath.Join(dir, socketName)
	if err := os.Remove(socket); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	defer listener.Close()

	watches := make(chan context.Context, 1)
	server := grpc.NewServer()
	api.RegisterDevicePluginServer(server, &plugin{watches: watches})
	go server.Serve(listener)
	defer server.Stop()

	watch, err := register(ctx, dir, watches)
	if err != nil {
		return fmt.Errorf("cannot register with the kubelet: %w", err)
	}
	log.Printf("registered %s", resourceName)

	select {
	case <-watch.Done():
		return errors.New("the kubelet has hung up")
	case <-ctx.Done():
		return ctx.Err()
	}
}

// register returns the context of the ListAndWatch call that the kubelet makes
// in reply.
func register(ctx context.Context, dir string, watches <-chan context.Context) (context.Context, error) {
	ctx, cancel := context.WithTimeout(ctx, registrationLimit)
	defer cancel()

	conn, err := grpc.NewClient("unix://"+filepath.Join(dir, filepath.Base(api.KubeletSocket)),
		grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return nil, err
	}
	defer conn.Close()

	_, err = api.NewRegistrationClient(conn).Register(ctx, &api.RegisterRequest{
		Version:      api.Version,
		Endpoint:     socketName,
		ResourceName: resourceName,
	})
	if err != nil {
		return nil, err
	}

	select {
	case watch := <-watches:
		return watch, nil
	case <-ctx.Done():
		return nil, errors.New("it never asked for the devices")
	}
}
