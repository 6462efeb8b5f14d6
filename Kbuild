# SPDX-License-Identifier: GPL-2.0-only

# Before Linux 6.10, $(src) does not lead here when a kernel is built with O=.
snowflake-src := $(dir $(lastword $(MAKEFILE_LIST)))

# kmod/Kconfig is read only inside a kernel tree.
ifdef KBUILD_EXTMOD
CONFIG_SNOWFLAKE := m
endif

obj-$(CONFIG_SNOWFLAKE) += snowflake.o
snowflake-y := $(addprefix kmod/, \
	batch.o block.o clock.o cursor.o device.o draw.o events.o expiry.o grant.o \
	incarnation.o ioctl.o main.o mark.o params.o queue.o reader.o status.o steer.o \
	sysfs.o tenant.o text.o trace.o wait.o)

obj-$(CONFIG_SNOWFLAKE_KUNIT_TEST) += snowflake_kunit.o
snowflake_kunit-y := $(addprefix kmod/tests/, grant.o host.o layout.o queue.o sequence.o steer.o)

snowflake-version := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(snowflake-src)dkms.conf)

ccflags-y := -I$(snowflake-src)uapi -DSNOWFLAKE_VERSION='"$(snowflake-version)"'
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'
CFLAGS_kmod/trace.o := -I$(snowflake-src)kmod

# For kmod/compat.h. Stable series take new APIs too, so look for each by name.
snowflake-has = $(shell grep -qsw $(1) $(srctree)/include/$(2) && echo -DHAVE_$(3))
ccflags-y += $(call snowflake-has,hrtimer_setup,linux/hrtimer.h,HRTIMER_SETUP)
ccflags-y += $(call snowflake-has,vm_flags_mod,linux/mm.h,VM_FLAGS_MOD)
ccflags-y += $(call snowflake-has,register_random_vmfork_notifier,linux/random.h,VMFORK_NOTIFIER)
ccflags-y += $(call snowflake-has,acpi_bus_for_each_dev,acpi/acpi_bus.h,ACPI_BUS_FOR_EACH_DEV)
