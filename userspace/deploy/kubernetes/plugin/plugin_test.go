// SPDX-License-Identifier: MIT

package main

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	api "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
)

const patience = 4 * time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// kubelet plays the kubelet's part of the protocol.
type kubelet struct {
	dir      string
	server   *grpc.Server
	requests chan *api.RegisterRequest
	refusals int
}

func (k *kubelet) Register(_ context.Context, request *api.RegisterRequest) (*api.Empty, error) {
	if k.refusals > 0 {
		k.refusals--
		return nil, errors.New("not yet")
	}
	k.requests <- request
	return &api.Empty{}, nil
}

// startKubelet first removes every socket, as the real one does.
func startKubelet(t *testing.T, dir string, refusals int) *kubelet {
	sockets, _ := filepath.Glob(filepath.Join(dir, "*.sock"))
	for _, socket := range sockets {
		os.Remove(socket)
	}
	listener, err := net.Listen("unix", filepath.Join(dir, "kubelet.sock"))
	must(t, err)

	k := &kubelet{dir, grpc.NewServer(), make(chan *api.RegisterRequest, 16), refusals}
	api.RegisterRegistrationServer(k.server, k)
	go k.server.Serve(listener)
	t.Cleanup(k.server.Stop)
	return k
}

// accept waits for a registration, and calls back.
func (k *kubelet) accept(t *testing.T) (*grpc.ClientConn, api.DevicePlugin_ListAndWatchClient) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)

	var request *api.RegisterRequest
	select {
	case request = <-k.requests:
	case <-ctx.Done():
		t.Fatal("the plugin did not register")
	}
	if request.ResourceName != "snowflake.local/device" || request.Version != "v1beta1" {
		t.Fatalf("registered as %v", request)
	}

	conn, err := grpc.NewClient("unix://"+filepath.Join(k.dir, request.Endpoint),
		grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	client := api.NewDevicePluginClient(conn)
	_, err = client.GetDevicePluginOptions(ctx, &api.Empty{})
	must(t, err)
	watch, err := client.ListAndWatch(ctx, &api.Empty{})
	must(t, err)
	return conn, watch
}

func startPlugin(t *testing.T, dir string) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		run(ctx, dir)
		close(done)
	}()
	t.Cleanup(func() {
		cancel()
		<-done
		if _, err := os.Stat(filepath.Join(dir, socketName)); err == nil {
			t.Error("the socket was left behind")
		}
	})
}

// awaitHealth reads lists until one has 1024 distinct devices of that health.
func awaitHealth(t *testing.T, watch api.DevicePlugin_ListAndWatchClient, health string) {
	t.Helper()
	for {
		list, err := watch.Recv()
		if err != nil {
			t.Fatalf("never %s: %v", health, err)
		}
		ids := map[string]bool{}
		for _, device := range list.Devices {
			if device.Health == health {
				ids[device.ID] = true
			}
		}
		if len(ids) == 1024 {
			return
		}
	}
}

func TestEachContainerGetsTheDeviceOnceAndReadOnly(t *testing.T) {
	dir := t.TempDir()
	k := startKubelet(t, dir, 0)
	startPlugin(t, dir)
	conn, _ := k.accept(t)

	response, err := api.NewDevicePluginClient(conn).Allocate(context.Background(), &api.AllocateRequest{
		ContainerRequests: []*api.ContainerAllocateRequest{
			{DevicesIDs: []string{"0"}}, {DevicesIDs: []string{"1", "2"}},
		},
	})
	must(t, err)
	if len(response.ContainerResponses) != 2 {
		t.Fatalf("got %v", response)
	}
	want := api.DeviceSpec{HostPath: "/dev/snowflake", ContainerPath: "/dev/snowflake", Permissions: "r"}
	for _, container := range response.ContainerResponses {
		if len(container.Devices) != 1 || *container.Devices[0] != want {
			t.Errorf("got %v", container)
		}
	}
}

func TestRegistersAgainAfterEachRestart(t *testing.T) {
	dir := t.TempDir()
	k := startKubelet(t, dir, 0)
	must(t, os.WriteFile(filepath.Join(dir, socketName), []byte("left by a crash"), 0o600))
	startPlugin(t, dir)

	for refusals := 0; refusals < 3; refusals++ {
		conn, watch := k.accept(t)
		_, err := watch.Recv()
		must(t, err)
		k.server.Stop()
		conn.Close()
		k = startKubelet(t, dir, refusals)
	}
	k.accept(t)
}

// shell runs a command that only a test guest can take.
func shell(t *testing.T, command string) {
	t.Helper()
	if os.Getenv("SNOWFLAKE_TEST_DISPOSABLE") != "1" {
		t.Skip("it reloads the module and steps the clock, so it runs only in a test guest")
	}
	t.Log(command)
	if output, err := exec.Command("sh", "-c", command).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func TestHealthFollowsTheModule(t *testing.T) {
	shell(t, "test ! -e /dev/snowflake")
	dir := t.TempDir()
	k := startKubelet(t, dir, 0)
	startPlugin(t, dir)
	_, watch := k.accept(t)
	awaitHealth(t, watch, api.Unhealthy)

	const daemon = "snowflaked --state /run/state --machine-id 7 >/dev/null 2>&1 & echo $! >/run/pid"
	for _, step := range []struct{ command, health string }{
		{"modprobe snowflake managed=1 max_lead_s=10", api.Unhealthy},
		{"grep -x 0 /sys/class/misc/snowflake/refusals && { " + daemon + "; }", api.Healthy},
		{"cat /dev/snowflake && date -s '-1 hour'", api.Unhealthy},
		{"date -s '+1 hour'", api.Healthy},
		// The plugin has the device open for a moment each second.
		{"kill $(cat /run/pid); until rmmod snowflake; do sleep 0.1; done", api.Unhealthy},
	} {
		shell(t, step.command)
		awaitHealth(t, watch, step.health)
	}
}

func TestAMachineIDGivenByHandIsNotOffered(t *testing.T) {
	shell(t, "modprobe snowflake machine_id=7 && cat /dev/snowflake")
	if err := checkDevice(); err == nil || !strings.Contains(err.Error(), "managed=1") {
		t.Errorf("got %v", err)
	}
	shell(t, "rmmod snowflake")
}
