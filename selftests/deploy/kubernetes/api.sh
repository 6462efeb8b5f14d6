#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What is particular to Kubernetes, against one real API server and a model of the
# module. snowflaked/store.sh has what all stores share.

. "$(dirname "$0")/../../ticket/lib.sh"
. "$TOP/selftests/deploy/kubernetes/store.sh"

# join HOST PREFIX LINE...
join()
{
	configure "$1" "${STORE_CONF[@]}" "prefix = $2" "${@:3}"
	daemon_start "$1"
}

manifests()
{
	local apply=(kubectl apply --validate=strict --warnings-as-errors)

	"${apply[@]}" -f "$SHIPPED/namespace.yaml"
	"${apply[@]}" -k "$SHIPPED/manifests"
	"${apply[@]}" --dry-run=server -f "$SHIPPED/../../serve/kubernetes.yaml"
	kubectl label namespace default pod-security.kubernetes.io/enforce=restricted
	kubectl create serviceaccount default
	"${apply[@]}" -f "$SHIPPED/sample-pod.yaml"
}

critical_pod()
{
	kubectl -n snowflake create --dry-run=server -f pod.json 2>&1
}

lacks_quota()
{
	[[ $(critical_pod || true) == *'insufficient quota to match these scopes'* ]]
}

quota()
{
	kubectl apply -k "$SHIPPED/manifests"
	kubectl -n snowflake get daemonset snowflake -o json | jq '{apiVersion: "v1", kind: "Pod",
		metadata: {name: "critical"}, spec: .spec.template.spec}' >pod.json
	# In place of the controller that counts pods.
	kubectl -n snowflake get quota snowflake -o json |
		jq '.status = {hard: .spec.hard, used: {pods: "5000"}}' |
		kubectl replace --subresource status -f -
	soon critical_pod

	kubectl -n snowflake delete quota snowflake
	soon lacks_quota
}

# may WORD...: as for "kubectl auth can-i".
may()
{
	kubectl auth can-i --as system:serviceaccount:snowflake:snowflaked "$@"
}

# allow VERB...
allow()
{
	kubectl -n snowflake patch role snowflaked --type json --patch \
		"$(jq -cn '[{op: "replace", path: "/rules/0/verbs", value: $ARGS.positional}]' --args "$@")"
}

lacks()
{
	[[ $(may -n snowflake "$1" configmaps || true) == no ]]
}

least_rights()
{
	local verbs verb others

	same "$(may -n snowflake delete configmaps)" no
	same "$(may -n snowflake get secrets)" no
	same "$(may -n default get configmaps)" no

	verbs=$(kubectl -n snowflake get role snowflaked -o 'jsonpath={.rules[*].verbs[*]}')
	for verb in $verbs; do
		read -ra others <<<"${verbs/$verb/}"
		allow "${others[@]}"
		soon lacks "$verb"
		join "$verb" "/without-$verb" 'pool = 0-9'
		warns "$verb" "cannot $verb resource \"configmaps\""
		allow "${others[@]}" "$verb"
		calm "$verb"
		halt "$verb"
	done
}

# A token that is bound to an object ends with it.
token_rotates()
{
	kubectl -n snowflake create secret generic anchor
	issue_token --bound-object-kind Secret --bound-object-name anchor
	join a /rotation 'machine-id = 7' 'window = 6'
	logged a 'holding machine id 7'

	kubectl -n snowflake delete secret anchor
	warns a 'account/token is wrong or has expired'
	fails grep -F "$(<"$CLUSTER/account/token")" a/log
	issue_token
	calm a
}

swaps()
{
	local swap=$BUILD/selftests/deploy/kubernetes/swap

	configure . "${STORE_CONF[@]}"
	soon "$swap" conf
	kubectl -n snowflake label configmap snowflake.swap team=ids
	soon "$swap" conf
	same "$(store_object /snowflake/swap | jq -c '.metadata | [.labels.team, .ownerReferences]')" \
		'["ids",null]'
}

# Prints how many reads, updates and lists of ConfigMaps the server has answered.
requests()
{
	as_admin GET /metrics | awk '/^apiserver_request_total.*resource="configmaps"/ {
		get += ($0 ~ /"GET"/) * $2; put += ($0 ~ /"PUT"/) * $2; list += ($0 ~ /"LIST"/) * $2 }
		END { print get, put, list }'
}

# The manual works out a cluster's load from this.
cost_of_a_renewal()
{
	local before after gets puts=0

	join a /cost 'pool = 0-9' 'window = 6'
	id_of a
	read -ra before <<<"$(requests)"
	for _ in $(seq "$PATIENCE"); do
		sleep 3
		read -ra after <<<"$(requests)"
		gets=$((after[0] - before[0])) puts=$((after[1] - before[1]))
		((puts < 12)) || break
	done
	echo "# $puts updates took $gets reads"
	same "$(((gets + puts / 2) / puts))" 2
	same "${after[2]}" "${before[2]}"
}

neighbours()
{
	head -c 900000 /dev/zero | tr '\0' x >large
	for n in 1 2 3 4 5; do
		kubectl -n snowflake create configmap "large-$n" --from-file large
	done
	record_body 1 1500000000000 | as_value 'snowflake-record 1' |
		store_put /near/machines/0000000000000000001/machines/0000000000000000001
	join a /near-by 'machine-id = 2'
	logged a 'holding machine id 2'
	join b /near 'pool = 3-4'
	logged b 'holding machine id'
	kubectl -n snowflake delete configmap large-{1..5}
	same "$(daemon_run b --list | wc -l)" 2
}

# account_with FILE TEXT
account_with()
{
	rm -rf account
	cp -r "$CLUSTER/account" .
	printf %s "$2" >"account/$1"
	configure a "kubernetes = $API" "kubernetes-account = $PWD/account" 'machine-id = 7'
}

account_files()
{
	local token text

	token=$(<"$CLUSTER/account/token")
	for text in "$token" $'\xef\xbb\xbf'"$token"$'\r\n\r\n' "  \"$token\" "; do
		account_with token "$text"
		soon daemon_run a --list
	done
	account_with namespace $'snowflake\r\n'
	soon daemon_run a --list

	account_with token ''
	refuses a 2 'must hold one token'
	account_with token "$token"$'\n'"$token"
	refuses a 2 'must hold one token'
	for text in '' Snowflake 'snowflake/secrets?' "$(printf %064d 0)"; do
		account_with namespace "$text"
		refuses a 2 'does not hold the name of a namespace'
	done

	certify other /CN=other
	account_with ca.crt "$(<other.crt)"
	soon refuses a 1 'SSL certificate problem' --list

	account_with token admin
	echo absent >account/namespace
	daemon_start a
	warns a 'namespaces "absent" not found'
}

settings()
{
	local prefix

	configure a "kubernetes-account = $CLUSTER/account" 'machine-id = 7'
	KUBERNETES_SERVICE_HOST=127.0.0.1 KUBERNETES_SERVICE_PORT=${API##*:} \
		soon daemon_run a --kubernetes --list
	refuses a 2 'KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not set' --kubernetes
	refuses a 2 'a URL such as https://' "--kubernetes=${API/https/http}"
	refuses a 2 'needs a pod with a service account' "--kubernetes=$API" --kubernetes-account "$PWD"

	for prefix in ids /Ids /a.b /a//b /-a /a- "/$(printf %0225d 0)"; do
		refuses a 2 'a prefix is like /one/two-3' "--kubernetes=$API" --prefix "$prefix"
	done
	daemon_start a "--kubernetes=$API" --prefix "/$(printf %0224d 0)"
	logged a 'holding machine id 7'
}

counters()
{
	local name

	STORE=("--kubernetes=$API" --kubernetes-account "$CLUSTER/account" --prefix /counters)
	race
	same "$(store_get /counters/tickets/orders)" \
		"$(counter_value orders 1 1 $(($(sort -n racer? | tail -n 1) + 1)))"

	same "$(snowflake-ticket line-items "${STORE[@]}")" 1
	for name in line_items Orders; do
		fails snowflake-ticket "$name" "${STORE[@]}" >out 2>err
		contains "$(<err)" "cannot name /counters/tickets/$name"
		same "$(<out)" ''
	done
}

all()
{
	store_start >/dev/null
	scenario 'the server accepts every manifest, and the sample as restricted' manifests
	scenario "the quota admits the DaemonSet's pod where its priority class is limited" quota
	scenario 'the role has each right that is needed, and no other' least_rights
	scenario 'a new token is taken up without a restart' token_rotates
	scenario "a swap has one winner, compares the value, and keeps others' labels" swaps
	scenario 'a renewal is one update and two reads, and lists nothing' cost_of_a_renewal
	scenario 'other objects in the namespace are passed over' neighbours
	scenario "the account's files, however they were saved, and bad ones" account_files
	scenario 'the server of a pod, and bad settings' settings
	scenario 'racing processes get distinct tickets, from a counter with a fit name' counters
	finish
}

in_scratch all
