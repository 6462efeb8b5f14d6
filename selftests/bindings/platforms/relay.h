/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * qemu-user refuses each ioctl that it does not know. So an emulated program preloads
 * relayed.c, which sends ours to relay.c, and that makes them on the real device.
 *
 * A packet is an int and then the ioctl's structure. The int is the request on the way
 * there, and errno on the way back.
 */

#define RELAY_FD 100
