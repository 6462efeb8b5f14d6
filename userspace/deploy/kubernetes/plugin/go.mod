module snowflake.local/device-plugin

go 1.19

require (
	golang.org/x/sys v0.30.0
	google.golang.org/grpc v1.64.1
	k8s.io/kubelet v0.26.15
)

require (
	github.com/gogo/protobuf v1.3.2 // indirect
	golang.org/x/net v0.35.0 // indirect
	golang.org/x/text v0.22.0 // indirect
	google.golang.org/genproto/googleapis/rpc v0.0.0-20240318140521-94a12d6c2237 // indirect
	google.golang.org/protobuf v1.33.0 // indirect
)
