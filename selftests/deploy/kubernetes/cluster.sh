# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Makes the native guest a cluster of one node, for scripts that have read server.sh.
# The guest has no link to anywhere, so the node's addresses are on its loopback.

NODE=guest NODE_IP=198.51.100.1

# Only unpacked: installed, containerd would start as a service of this machine.
unpack_runtime()
{
	apt_open bookworm amd64 "$1"
	apt_unpack "$1" containerd runc containernetworking-plugins
}

RUNTIME=$(cached container-runtime unpack_runtime)
PATH=$RUNTIME/usr/bin:$RUNTIME/usr/sbin:$PATH

prepare_host()
{
	disposable || die "this would change a real system"
	hostname $NODE
	busybox ip address add $NODE_IP dev lo
	busybox ip address add "$SERVICE_IP" dev lo
	mount --make-rshared /
	mount -t cgroup2 none /sys/fs/cgroup
	mount -t tmpfs none /var/lib
	: >/etc/resolv.conf

	# The kubelet insists on a clock speed, which User-Mode Linux does not give.
	sed '/^processor/a cpu MHz : 1000.0' /proc/cpuinfo >cpuinfo
	mount --bind cpuinfo /proc/cpuinfo
}

control_plane_start()
{
	local alone=(--kubeconfig "$PWD/admin.conf" --leader-elect=false --secure-port 0)

	apiserver_start
	# In place of kube-proxy, for the one Service.
	launch service socat "TCP-LISTEN:443,bind=$SERVICE_IP,fork" "TCP:${API#https://}"
	launch scheduler kube-scheduler "${alone[@]}"
	launch controllers kube-controller-manager "${alone[@]}" --root-ca-file ../ca.crt \
		--node-monitor-grace-period 10m \
		--controllers daemonset,deployment,garbagecollector,job,nodelifecycle,replicaset \
		--controllers resourcequota,root-ca-cert-publisher,serviceaccount
}

# runtime_start IMAGE_ARCHIVE...
runtime_start()
{
	local archive

	mkdir -p containerd/cni
	cat >containerd/cni/pods.conf <<-EOF
	{"cniVersion": "1.0.0", "name": "pods", "type": "ptp",
	 "ipam": {"type": "host-local", "subnet": "203.0.113.0/24"}}
	EOF
	cat >containerd/config.toml <<-EOF
	version = 2
	[plugins."io.containerd.grpc.v1.cri"]
	sandbox_image = "$(sed -n 's/^ *image: //p' "$SHIPPED/sample-pod.yaml")"
	cni = {bin_dir = "$RUNTIME/usr/lib/cni", conf_dir = "$PWD/containerd/cni"}
	EOF
	launch containerd containerd --config config.toml
	logged containerd 'containerd successfully booted'
	for archive; do
		ctr --namespace k8s.io images import "$archive"
	done
}

kubelet_start()
{
	cat >"$CLUSTER/kubelet.yaml" <<-EOF
	apiVersion: kubelet.config.k8s.io/v1beta1
	kind: KubeletConfiguration
	address: $NODE_IP
	authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
	authorization: {mode: AlwaysAllow}
	failSwapOn: false
	localStorageCapacityIsolation: false
	makeIPTablesUtilChains: false
	EOF
	launch "$CLUSTER/kubelet" kubelet --config ../kubelet.yaml --kubeconfig ../admin.conf \
		--node-ip $NODE_IP
}

node_is_ready()
{
	sleep 1
	as_admin GET /api/v1/nodes | jq -e 'any(.items[] | select(.spec.taints == null) |
		.status.conditions[]?; .type == "Ready" and .status == "True")' >/dev/null
}

# cluster_start IMAGE_ARCHIVE...
cluster_start()
{
	prepare_host
	runtime_start "$@"
	control_plane_start
	kubelet_start
	soon node_is_ready
}
