/* SPDX-License-Identifier: MIT */
/* The settings that say where a store is. A program puts them first in its own table. */
#ifndef STORE_SETTINGS_H
#define STORE_SETTINGS_H

#include "../util/config.h"

#ifndef STATE_DIRECTORY
#define STATE_DIRECTORY "/var/lib/snowflake"
#endif

enum {
	SET_STATE,
	SET_ETCD,
	SET_ZOOKEEPER,
	SET_KUBERNETES,
	SET_POSTGRESQL,
	SET_PREFIX,
	SET_ETCD_CACERT,
	SET_ETCD_CERT,
	SET_ETCD_KEY,
	SET_ETCD_CREDENTIALS,
	SET_ZOOKEEPER_CREDENTIALS,
	SET_KUBERNETES_ACCOUNT,
	NR_STORE_SETTINGS
};

#define SHARED_STORES                                                           \
	(SETTING(SET_ETCD) | SETTING(SET_ZOOKEEPER) | SETTING(SET_KUBERNETES) | \
	 SETTING(SET_POSTGRESQL))
#define ALL_STORES (SETTING(SET_STATE) | SHARED_STORES)
#define PATH_FOR(store) .needs = SETTING(store), .is_path = true

/* clang-format off */
#define STORE_SETTINGS \
	{ "state", .group = ALL_STORES, .is_path = true }, \
	{ "etcd", .group = ALL_STORES }, \
	{ "zookeeper", .group = ALL_STORES }, \
	{ "kubernetes", .group = ALL_STORES, .is_optional = true }, \
	{ "postgresql", .group = ALL_STORES }, \
	{ "prefix", .needs = SHARED_STORES }, \
	{ "etcd-cacert", PATH_FOR(SET_ETCD) }, \
	{ "etcd-cert", PATH_FOR(SET_ETCD) }, \
	{ "etcd-key", PATH_FOR(SET_ETCD) }, \
	{ "etcd-credentials", PATH_FOR(SET_ETCD) }, \
	{ "zookeeper-credentials", PATH_FOR(SET_ZOOKEEPER) }, \
	{ "kubernetes-account", PATH_FOR(SET_KUBERNETES) }

#define SHARED_STORES_HELP \
	"  --postgresql CONNINFO    or in PostgreSQL\n" \
	"  --etcd URL[,URL...]      or in etcd\n" \
	"  --zookeeper HOST:PORT[,HOST:PORT...][/CHROOT]\n" \
	"                           or in ZooKeeper\n" \
	"  --kubernetes[=URL]       or in the API server of Kubernetes\n" \
	"  --prefix PREFIX          of the fleet's keys (/snowflake)\n" \
	"  --etcd-cacert FILE       the authority that signed etcd's certificate\n" \
	"  --etcd-cert FILE         this host's certificate\n" \
	"  --etcd-key FILE          and its key\n" \
	"  --etcd-credentials FILE  one line, USER:PASSWORD\n" \
	"  --zookeeper-credentials FILE\n" \
	"                           the same, for ZooKeeper\n" \
	"  --kubernetes-account DIR\n" \
	"                           token, ca.crt and namespace, if not the pod's\n"
/* clang-format on */

/* The setting that names a shared store, or SET_STATE if none does. */
static inline int store_setting(const struct config *config)
{
	for (int setting = 0; setting < NR_STORE_SETTINGS; setting++) {
		if (SHARED_STORES & SETTING(setting) && config->values[setting])
			return setting;
	}
	return SET_STATE;
}

#endif /* STORE_SETTINGS_H */
