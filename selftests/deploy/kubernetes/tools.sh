# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Puts Kubernetes' own programs on the PATH, for scripts that have read rig/lib.sh.
# Debian has none of its servers, so they come from conda-forge.

KUBERNETES_VERSION=1.34.3

fetch_kubernetes()
{
	command -v micromamba >/dev/null || die "these tests need micromamba, to install Kubernetes"
	step "Installing Kubernetes $KUBERNETES_VERSION" micromamba create --yes --prefix "$1/env" \
		--override-channels --channel conda-forge \
		kubernetes-{server,client,node}="$KUBERNETES_VERSION"
}

PATH=$(cached "kubernetes-$KUBERNETES_VERSION" fetch_kubernetes)/env/bin:$PATH
