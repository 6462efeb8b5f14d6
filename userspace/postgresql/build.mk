# SPDX-License-Identifier: MIT

POSTGRESQL	:= userspace/postgresql
PG_CONFIG	?= pg_config
# Debian's package of the server's headers.
POSTGRESQL_DEV	:= postgresql-server-dev-all

# RHEL 9 and Debian 11 come with PostgreSQL 13. The first of these is a test for the shell.
postgresql_is_old = $(PG_CONFIG) --version 2>/dev/null | grep -qE '^PostgreSQL (9|1[0-3])\.'
postgresql_need	= needs PostgreSQL 14 or later, and found $$($(PG_CONFIG) --version)

INSTALLS	+= install-sql

install-sql:
	install -D -m 644 -t '$(DESTDIR)$(DATADIR)/snowflake' $(POSTGRESQL)/snowflake.sql

# pgxs TARGET: each server has its own build directory. PGXS gives some of our
# variables another meaning, so those of the command line are kept from it.
define pgxs
	@! $(postgresql_is_old) || { echo "The extension $(postgresql_need)." >&2; exit 1; }
	@test -e "$$($(PG_CONFIG) --includedir-server)/postgres.h" || { \
		echo "PostgreSQL's server headers are missing. On Debian: sudo apt-get install postgresql-server-dev-SERIES" >&2; \
		exit 1; }
	+$(Q)dir=$(BUILD)/postgresql/$$($(PG_CONFIG) | cksum | cut -d ' ' -f 1) && mkdir -p $$dir && \
		MAKEFLAGS= $(MAKE) $(if $(V),,-s) -C $$dir -f $(CURDIR)/$(POSTGRESQL)/Makefile CC='$(CC)' \
		PG_CONFIG='$(PG_CONFIG)' LIBSNOWFLAKE=$(LIB_STATIC) DESTDIR='$(DESTDIR)' $(1)
endef

.PHONY: postgresql install-postgresql

postgresql: $(LIB_STATIC) ## Build the PostgreSQL extension, for the server of PG_CONFIG
	$(call pgxs,all)

install-postgresql: postgresql ## Install it in that server, under DESTDIR
	$(call pgxs,install)
