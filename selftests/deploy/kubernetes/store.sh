# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Kubernetes as the server of snowflaked/store.sh, with the shipped RBAC.

. "$TOP/selftests/deploy/kubernetes/server.sh"

# shellcheck disable=SC2034 # for the suite
STORE_NOUN=Kubernetes
OBJECTS=/api/v1/namespaces/snowflake/configmaps

# issue_token [OPTION...]: replaces the token at once, as the kubelet does.
# shellcheck disable=SC2120 # api.sh gives options
issue_token()
{
	kubectl -n snowflake create token snowflaked "$@" >"$CLUSTER/account/new"
	mv "$CLUSTER"/account/{new,token}
}

account_works()
{
	curl --silent --fail --noproxy '*' --cacert "$CLUSTER/ca.crt" --output /dev/null \
		--oauth2-bearer "$(<"$CLUSTER/account/token")" "$API$OBJECTS?limit=1"
}

store_start()
{
	apiserver_start
	kubectl create --validate=false -n snowflake -f "$SHIPPED/namespace.yaml" \
		-f "$SHIPPED/manifests/rbac.yaml" --save-config
	mkdir account
	cp ca.crt account
	printf snowflake >account/namespace
	issue_token
	soon account_works
	# shellcheck disable=SC2034 # for the suite
	STORE_CONF=("kubernetes = $API" "kubernetes-account = $PWD/account")
}

store_stop()
{
	halt server KILL || true
}

store_resume()
{
	apiserver_launch
}

# object_name KEY
object_name()
{
	tr / . <<<"${1#/}"
}

# store_object KEY
store_object()
{
	as_admin GET "$OBJECTS/$(object_name "$1")"
}

store_get()
{
	store_object "$1" | jq -j '.data.value // ""'
}

store_put()
{
	local name object

	name=$(object_name "$1")
	object=$(jq -Rs --arg name "$name" '{data: {value: .},
		metadata: {$name, labels: {"app.kubernetes.io/managed-by": "snowflake"}}}')
	as_admin PUT "$OBJECTS/$name" --fail --data "$object" >/dev/null 2>&1 ||
		as_admin POST $OBJECTS --fail --data "$object" >/dev/null
}

store_delete()
{
	as_admin DELETE "$OBJECTS/$(object_name "$1")" >/dev/null
}

store_save()
{
	ctl snapshot save snapshot
}

store_restore()
{
	store_stop
	halt etcd0 KILL || true
	rm -r etcd0/data
	ctl snapshot restore snapshot --data-dir etcd0/data --name m0 --initial-cluster "$MEMBERS" \
		--initial-advertise-peer-urls "${MEMBERS#*=}"
	etcd_member 0
	store_resume
}
