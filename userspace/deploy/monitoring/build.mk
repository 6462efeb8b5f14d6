# SPDX-License-Identifier: MIT

MONITORING	:= userspace/deploy/monitoring

INSTALLS	+= install-monitoring
UNITS		+= $(addprefix $(MONITORING)/snowflake-metrics.,service.in timer)

install-monitoring:
	install -D -m 644 -t '$(DESTDIR)$(DATADIR)/snowflake' $(MONITORING)/alerts.yml
	install -D -t '$(DESTDIR)$(DATADIR)/snowflake' $(MONITORING)/write-metrics
