/* SPDX-License-Identifier: MIT */
/* The key file: 32 hexadecimal digits, or the 16 bytes themselves. It is never quoted. */
#ifndef SCRAMBLE_KEY_H
#define SCRAMBLE_KEY_H

#include <stddef.h>
#include <stdint.h>

#define KEY_SIZE 16

/* Returns NULL, or what is wrong in words that follow the file's name in a message. */
const char *key_parse(const void *contents, size_t size, uint8_t key[KEY_SIZE]);

/* A file that will not do ends the program. */
void key_read(const char *path, uint8_t key[KEY_SIZE]);

#endif /* SCRAMBLE_KEY_H */
