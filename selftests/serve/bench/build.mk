# SPDX-License-Identifier: GPL-2.0-only

SERVE_BENCH	:= selftests/serve/bench
BENCHES		+= bench-serve
PACKAGES	+= wrk

bench-serve: guest-native $(STAGE)/trial/mock_device.so FORCE
	@$(SERVE_BENCH)/bench.sh
