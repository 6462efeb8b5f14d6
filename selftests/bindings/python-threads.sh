#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The Python package on 3.14: built from source without a GIL, and the usual wheel in
# interpreters that each have their own. Threads take turns in the native guest, so the
# races are run on the host too, against mock_device.c.

. "$(dirname "$0")/probes.sh"
command -v micromamba >/dev/null || skip_all 'it needs micromamba'

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PYTHONWARNINGS=error::RuntimeWarning WITHOUT_GEVENT=1

# fetch_python PACKAGE DIRECTORY
fetch_python()
{
	micromamba create -q -y -r "$CACHE/micromamba" -p "$2/env" --override-channels \
		-c conda-forge "$1=3.14" pip setuptools
}

# examine PACKAGE DISTRIBUTION
examine()
{
	local python

	python=$(cached "$1-3.14" fetch_python "$1")/env/bin/python
	export PYTHONPATH=$scratch/$1
	check "$1: it installs" "$python" -m pip install --no-index --no-build-isolation \
		--no-cache-dir --target "$PYTHONPATH" "$2"
	check "$1: threads and interpreters race" env ROUNDS=2000 SHORT_RUNS=1 \
		"LD_PRELOAD=$TRIAL/mock_device.so" "$python" "$HERE/python/parallel.py"
	check "$1: the same, on the module" \
		env ROUNDS=100 "$RIG/with-module" "$python" "$HERE/python/parallel.py"
	check "$1: the package's own tests" "$RIG/with-module" \
		env "LD_PRELOAD=$TRIAL/preload.so" FULL_TICKS=1 "$python" -m unittest discover "$HERE/python"
	check "$1: the client, against mock servers" \
		"$python" "$HERE/../client/run.py" "python $(PYTHON=$python probe python printf '%q ')"
}

examine python-freethreading "$BUILD"/dist/devsnowflake-[0-9]*.tar.gz
examine python-gil "$BUILD"/dist/*"_$(uname -m).whl"
finish
