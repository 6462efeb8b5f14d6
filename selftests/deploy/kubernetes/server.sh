# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A real kube-apiserver and its etcd on loopback, for scripts that have read
# snowflaked/lib.sh. Its files are in the working directory.

. "$TOP/selftests/snowflaked/server.sh"
. "$TOP/selftests/deploy/kubernetes/tools.sh"

# shellcheck disable=SC2034 # for the caller
SHIPPED=$TOP/userspace/deploy/kubernetes
SERVICE_IP=192.0.2.1
# The API server alone takes ten seconds of a CPU to start.
PATIENCE=$((PATIENCE * 4))
export ETCD_UNSAFE_NO_FSYNC=true
# Whatever cluster this machine belongs to, no test is to find it.
export KUBECONFIG=/nonexistent
unset KUBERNETES_SERVICE_HOST KUBERNETES_SERVICE_PORT

# as_admin METHOD PATH [CURL OPTION...]: far quicker than kubectl.
as_admin()
{
	curl --silent --show-error --noproxy '*' --cacert "$CLUSTER/ca.crt" --request "$1" \
		--header 'Authorization: Bearer admin' --header 'Content-Type: application/json' \
		"${@:3}" "$API$2"
}

kubectl()
{
	command kubectl --kubeconfig "$CLUSTER/admin.conf" --cache-dir "$CLUSTER/cache" "$@"
}

apiserver_ready()
{
	as_admin GET /readyz --fail >/dev/null 2>&1
}

# Starts the API server on the etcd that is running, or starts it again.
apiserver_launch()
{
	launch server kube-apiserver --etcd-servers "$ETCD" \
		--bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "${API##*:}" \
		--endpoint-reconciler-type none --service-cluster-ip-range 192.0.2.0/24 \
		--tls-cert-file ../server.crt --tls-private-key-file ../server.key \
		--token-auth-file ../users.csv --authorization-mode RBAC --allow-privileged \
		--admission-control-config-file ../admission.yaml \
		--kubelet-preferred-address-types InternalIP \
		--service-account-issuer "$API" --service-account-key-file ../accounts.key \
		--service-account-signing-key-file ../accounts.key --profiling=false
	soon apiserver_ready
}

# A new, empty cluster, whose URL is then in API.
apiserver_start()
{
	etcd_start 1
	CLUSTER=$PWD API=https://127.0.0.1:$((PORT + 1))

	certify ca /CN=ca
	certify server /CN=server -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE \
		-addext subjectAltName=IP:127.0.0.1,IP:$SERVICE_IP
	openssl ecparam -name prime256v1 -genkey -noout -out accounts.key
	echo admin,admin,admin,system:masters >users.csv
	cat >admin.conf <<-EOF
	apiVersion: v1
	kind: Config
	clusters: [{name: test, cluster: {server: "$API", certificate-authority: $PWD/ca.crt}}]
	users: [{name: admin, user: {token: admin}}]
	contexts: [{name: test, context: {cluster: test, user: admin}}]
	current-context: test
	EOF
	# As on GKE, the critical priority classes need a quota.
	cat >admission.yaml <<-EOF
	apiVersion: apiserver.config.k8s.io/v1
	kind: AdmissionConfiguration
	plugins:
	- name: ResourceQuota
	  configuration:
	    apiVersion: apiserver.config.k8s.io/v1
	    kind: ResourceQuotaConfiguration
	    limitedResources:
	    - resource: pods
	      matchScopes:
	      - {scopeName: PriorityClass, operator: In, values: [system-node-critical, system-cluster-critical]}
	EOF
	apiserver_launch
}
