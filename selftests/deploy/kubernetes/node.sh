#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# node.sh IMAGES: the life of the DaemonSet, under a real kubelet and containerd in a
# guest. IMAGES is what images.sh made. Each step builds on those before it.

. "$(dirname "$0")/../../rig/scenario.sh"
. "$TOP/selftests/deploy/kubernetes/server.sh"
. "$TOP/selftests/deploy/kubernetes/cluster.sh"

disposable || KERNEL=native-kubernetes MEMORY=6G LIMIT=3500 exec "$RIG/boot.sh" "${0@Q} ${1@Q}"

# The threads of a process take turns here, so more of them would only spin.
export GOMAXPROCS=1
SYSFS=/sys/class/misc/snowflake

# pods_show NAMESPACE FILTER: does jq's FILTER hold for one of its pods?
pods_show()
{
	sleep 1
	as_admin GET "/api/v1/namespaces/$1/pods" | jq -e "any(.items[]; $2)" >/dev/null
}

# pod_is NAME PHASE
pod_is()
{
	soon pods_show default ".metadata.name == \"$1\" and .status.phase == \"$2\""
}

# offers COUNT
offers()
{
	sleep 1
	[[ $(as_admin GET /api/v1/nodes/$NODE |
		jq -r '.status.allocatable["snowflake.local/device"]') == "$1" ]]
}

# from_sample NAME FILTER: creates what jq's FILTER makes of the sample pod.
from_sample()
{
	kubectl create --dry-run=client -o json -f "$SHIPPED/sample-pod.yaml" |
		jq ".metadata.name = \"$1\" | $2" | kubectl create -f -
}

# variant NAME FILTER: starts the sample pod, as jq's FILTER changes its container.
variant()
{
	from_sample "$1" ".spec.containers[0] |= ($2)"
}

show_status()
{
	as_admin GET /api/v1/nodes/$NODE | jq -c '{allocatable: .status.allocatable}'
	as_admin GET /api/v1/pods | jq -r '.items[] | .metadata.name as $pod | .status |
		"pod \($pod): \(.phase) \(.reason // "") \(.message // "")",
		(.conditions[]? | select(.message) | "  \(.type): \(.message)"),
		((.initContainerStatuses, .containerStatuses)[]? | "  \(.name): \(.state)")'
}

explained()
{
	trap '(($? == 0)) || show_status' EXIT
	"$1"
}

# stage NAME FUNCTION: a check that shows the status of the node and of each pod if it fails.
stage()
{
	check "$1" explained "$2"
}

rolled_out()
{
	kubectl -n snowflake rollout status daemonset/snowflake --timeout "${PATIENCE}s"
}

# drew POD: it has ended well, with an id of this node.
drew()
{
	pod_is "$1" Succeeded
	same $(($(kubectl logs "$1") >> 12 & 1023)) "$(<machine)"
}

# The pod that draws all the time has met no error, and goes on.
undisturbed()
{
	local latest id

	latest=$(</dev/snowflake)
	pod_is steady Running
	sleep 3
	kubectl logs steady >ids
	sort --check --unique --numeric-sort ids
	(($(tail -n 1 ids) > latest))
	same "$(while read -r id; do echo $((id >> 12 & 1023)); done <ids | uniq)" "$(<machine)"
	same "$(<$SYSFS/refusals)" 0
	echo "# $(wc -l <ids) ids so far"
}

missing_module()
{
	mount -t tmpfs none "/lib/modules/$(uname -r)"
	kubectl apply -f "$SHIPPED/namespace.yaml"
	kubectl apply -k "$SHIPPED/manifests"
	soon pods_show snowflake '.status.initContainerStatuses | tostring |
		contains("node guest has no snowflake module for Linux")'

	kubectl label namespace default pod-security.kubernetes.io/enforce=restricted
	kubectl apply -f "$SHIPPED/sample-pod.yaml"
	soon pods_show default '.status.conditions | tostring |
		contains("Insufficient snowflake.local/device")'
}

first_id()
{
	umount "/lib/modules/$(uname -r)"
	kubectl -n snowflake delete pods --all
	rolled_out
	cat $SYSFS/machine_id >machine
	drew snowflake-sample
	echo "# the sample pod printed $(kubectl logs snowflake-sample)"
	contains "$(kubectl -n snowflake exec daemonset/snowflake -- snowflaked --kubernetes --list)" $NODE
}

only_on_request()
{
	variant modest 'del(.resources)'
	pod_is modest Failed
	contains "$(kubectl logs modest)" 'No such file'
}

update()
{
	local old

	variant steady '.command = ["sh", "-c", "while cat /dev/snowflake; do sleep 0.5; done"]'
	pod_is steady Running
	old=$(kubectl -n snowflake get pods -o name)
	kubectl -n snowflake rollout restart daemonset/snowflake
	rolled_out
	kubectl -n snowflake get pods -o name | grep -vxF "$old"
	undisturbed
}

bad_update()
{
	kubectl -n snowflake set env daemonset/snowflake -c snowflaked KUBERNETES_SERVICE_PORT=1
	soon test -e /run/snowflaked/warning
	contains "$(fails kubectl -n snowflake rollout status daemonset/snowflake --timeout 50s 2>&1)" \
		'timed out'
	kubectl -n snowflake rollout undo daemonset/snowflake
	rolled_out
	undisturbed
}

serves()
{
	local manifest=$SHIPPED/../../serve/kubernetes.yaml address id

	openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=ids -addext subjectAltName=DNS:ids \
		-keyout ids.key -out ids.crt
	kubectl -n snowflake create secret generic snowflake-serve --from-literal tokens=0123456789abcdef \
		--from-file ids.key --from-file ids.crt
	kubectl apply -f "$manifest"
	kubectl -n snowflake rollout status deployment/snowflake-serve --timeout "${PATIENCE}s"
	address=$(kubectl -n snowflake get pods -l app.kubernetes.io/name=snowflake-serve \
		-o 'jsonpath={.items[0].status.podIP}')
	id=$(curl --silent --show-error --fail --noproxy '*' --request POST \
		--cacert ids.crt --resolve "ids:7569:$address" \
		--oauth2-bearer 0123456789abcdef https://ids:7569/v1/ids)
	same $((id >> 12 & 1023)) "$(<machine)"
	kubectl delete -f "$manifest" --cascade=foreground
}

init_container()
{
	from_sample seeded '.spec |= (.initContainers = [.containers[0] | .name = "seed"] |
		.containers[0] |= (.command = ["sleep", "1d"] | del(.resources)))'
	pod_is seeded Running
	same $(($(kubectl logs seeded -c seed) >> 12 & 1023)) "$(<machine)"
}

# job_pod FILTER: waits until jq's FILTER holds for a pod of the Job.
job_pod()
{
	soon pods_show default ".metadata.labels[\"job-name\"] == \"later\" and ($1)"
}

# Only the kubelet could tell the scheduler that the device is no longer on offer.
kubelet_away()
{
	from_sample later '{apiVersion: "batch/v1", kind: "Job", metadata, spec: {template: {spec}}}'
	job_pod .spec.nodeName
}

# A new kubelet admits pods without waiting for plugins. Ours is stopped, to lose that race.
plugin_late()
{
	local refused='.status | .phase == "Failed" and .reason == "UnexpectedAdmissionError"'

	job_pod "$refused"
	soon pods_show default ".metadata.name == \"seeded\" and ($refused)"
	soon offers 0
	undisturbed
}

plugin_back()
{
	soon offers 1024
	job_pod '.status.phase == "Succeeded"'
	drew "$(kubectl get pods -l job-name=later --field-selector status.phase=Succeeded \
		-o 'jsonpath={.items[0].metadata.name}')"
	undisturbed
}

# signal_plugin SIGNAL
signal_plugin()
{
	local id

	id=$(kubectl -n snowflake get pods -l app.kubernetes.io/name=snowflake -o \
		'jsonpath={.items[0].status.containerStatuses[?(@.name=="device-plugin")].containerID}')
	ctr --namespace k8s.io tasks kill --signal "$1" "${id#*://}"
}

uninstall()
{
	kubectl delete -k "$SHIPPED/manifests" --cascade=foreground
	soon offers 0
	kubectl -n snowflake get configmap "$(printf snowflake.machines.%019d "$(<machine)")"
	undisturbed
}

# The daemon cannot renew, and its window has passed.
no_ids()
{
	kubectl delete pod steady --now
	kubectl apply -k "$SHIPPED/manifests"
	soon offers 1024
	kubectl -n snowflake delete rolebinding snowflaked
	soon test -e /run/snowflaked/warning
	date -s '+6 minutes'
	soon offers 0
	variant waiting .
	soon pods_show default '.metadata.name == "waiting" and
		(.status.conditions | tostring | contains("Insufficient"))'

	kubectl apply -k "$SHIPPED/manifests"
	drew waiting
}

own_daemon()
{
	kubectl delete -k "$SHIPPED/manifests" --cascade=foreground
	soon offers 0
	launch own snowflaked --state state --machine-id 7
	logged own 'holding machine id 7'
	kubectl apply -k "$SHIPPED/manifests"
	soon pods_show snowflake '.status.initContainerStatuses | tostring |
		contains("another snowflaked is running")'
	offers 0
}

all()
{
	cluster_start "$1"/*.tar >/dev/null
	stage 'a node without the module says so, and gets no pod that needs it' missing_module
	stage 'with the module, the restricted sample pod prints an id' first_id
	stage 'a pod that does not ask has no device' only_on_request
	stage 'a rolling update interrupts no ids, and keeps the machine id' update
	stage 'an update that cannot renew stops, and is undone in time' bad_update
	stage 'the Deployment of snowflake-serve gives ids of this node' serves
	stage 'an init container can draw' init_container
	signal_plugin STOP
	halt kubelet KILL || true
	stage 'pods are still placed on a node whose kubelet is away' kubelet_away
	kubelet_start
	stage 'before the plugin registers, the kubelet keeps only pods that run with the device' plugin_late
	signal_plugin CONT
	stage "the device is offered again, and a Job's next pod draws from it" plugin_back
	stage 'uninstalling leaves the record' uninstall
	stage 'a node that issues no ids gets no new pod until it does' no_ids
	stage 'a node with a snowflaked of its own offers nothing' own_daemon
	finish
}

in_scratch all "$1"
