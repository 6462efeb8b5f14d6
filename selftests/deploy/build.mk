# SPDX-License-Identifier: GPL-2.0-only

ST		:= selftests/deploy

CI_PACKAGES	+= $(DEB_PACKAGES) $(RPM_PACKAGES) bzip2 fakeroot lintian rpmlint secilc \
		   selinux-utils setools
SLOW_PACKAGES	+= e2fsprogs mmdebstrap uidmap

$(call suite,CI_TESTS,core,$(ST)/core_test.sh $(SOURCE_TARBALL) guest-native)
$(call suite,CI_TESTS,packages,$(ST)/packages_test.sh deb rpm)
$(call suite,CI_TESTS,upgrade,$(ST)/upgrade_test.sh deb guest-native)
$(call suite,CI_TESTS,rpm,$(ST)/rpm_test.sh rpm guest-native)
$(call suite,CI_TESTS,dkms,$(ST)/dkms_test.sh guest-native)
$(call suite,CI_TESTS,selinux,$(ST)/selinux_test.sh)
$(call suite,SLOW_TESTS,old-postgresql,$(ST)/old_postgresql_test.sh)
$(call suite,SLOW_TESTS,system,$(ST)/system_test.sh deb)
