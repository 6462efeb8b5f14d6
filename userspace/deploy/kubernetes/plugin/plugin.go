// SPDX-License-Identifier: MIT

package main

import (
	"context"
	"log"
	"strconv"
	"time"

	api "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
)

const (
	// The kubelet gives a device to one container only. So the one device is
	// offered under more names than a node has containers.
	shares = 1024

	healthPeriod = time.Second
)

// plugin answers the kubelet's calls.
type plugin struct {
	api.UnimplementedDevicePluginServer

	// Receives the context of the first ListAndWatch call.
	watches chan<- context.Context
}

func (*plugin) GetDevicePluginOptions(context.Context, *api.Empty) (*api.DevicePluginOptions, error) {
	return &api.DevicePluginOptions{}, nil
}

// ListAndWatch sends the list of shares at once, and again whenever the node
// starts or stops issuing ids.
func (p *plugin) ListAndWatch(_ *api.Empty, stream api.DevicePlugin_ListAndWatchServer) error {
	select {
	case p.watches <- stream.Context():
	default:
	}

	ticker := time.NewTicker(healthPeriod)
	defer ticker.Stop()

	for sent := ""; ; {
		health, why := api.Healthy, "the node issues ids"
		if err := checkDevice(); err != nil {
			health, why = api.Unhealthy, err.Error()
		}
		if why != sent {
			log.Printf("%s: %s", health, why)
			if err := stream.Send(listShares(health)); err != nil {
				return err
			}
			sent = why
		}

		select {
		case <-ticker.C:
		case <-stream.Context().Done():
			return nil
		}
	}
}

func listShares(health string) *api.ListAndWatchResponse {
	devices := make([]*api.Device, shares)
	for i := range devices {
		devices[i] = &api.Device{ID: strconv.Itoa(i), Health: health}
	}
	return &api.ListAndWatchResponse{Devices: devices}
}

// Allocate gives each container the device once, however many shares it has.
func (*plugin) Allocate(_ context.Context, request *api.AllocateRequest) (*api.AllocateResponse, error) {
	response := &api.AllocateResponse{}
	for range request.ContainerRequests {
		response.ContainerResponses = append(response.ContainerResponses, &api.ContainerAllocateResponse{
			Devices: []*api.DeviceSpec{{HostPath: devicePath, ContainerPath: devicePath, Permissions: "r"}},
		})
	}
	return response, nil
}
