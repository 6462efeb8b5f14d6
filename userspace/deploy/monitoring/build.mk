# SPDX-License-Identifier: MIT

MONITORING	:= userspace/deploy/monitoring

ifneq ($(filter $(CLI),$(USERSPACE)),)
INSTALLS	+= install-monitoring
UNITS		+= $(addprefix $(MONITORING)/snowflake-metrics.,service.in timer)
endif

install-monitoring:
	install -D -m 644 -t '$(DESTDIR)$(DATADIR)/snowflake' $(MONITORING)/alerts.yml
	install -D -t '$(DESTDIR)$(DATADIR)/snowflake' $(MONITORING)/write-metrics
