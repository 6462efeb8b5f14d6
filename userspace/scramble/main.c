// SPDX-License-Identifier: MIT
/*
 * snowflake-scramble: ids to tokens that are safe to show, and back.
 *
 * A token is one AES-128 block: the id, big-endian, and 64 zero bits. The cipher
 * is a permutation, so no two ids share a token, and a token that was made up
 * deciphers to those zeros once in 2^64 tries.
 */

#include <endian.h>
#include <inttypes.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "../snowflake/id.h"
#include "../util/args.h"
#include "../util/list.h"
#include "../util/output.h"
#include "key.h"
#include "token.h"

static const char help[] =
	"Usage: snowflake-scramble --key-file F [--reverse] [ID...]\n"
	"Turn each ID, or each line of standard input, into a token of 22 characters that\n"
	"reveals neither time nor volume.\n"
	"\n"
	"  --key-file F  32 hexadecimal digits or 16 raw bytes, for its owner alone\n"
	"  --reverse     turn tokens back into ids, and refuse any that was made up\n"
	"  --help, --version\n"
	"\n"
	"Examples:\n"
	"  (umask 077; openssl rand -hex 16 >key)\n"
	"  snowflake-scramble --key-file key 175928847299117063\n"
	"  snowflake-scramble --key-file key --reverse <tokens.txt\n";

static _Noreturn void cipher_failed(void)
{
	die(EXIT_FAILURE, "libcrypto cannot do AES-128: %s",
	    ERR_error_string(ERR_get_error(), NULL));
}

static EVP_CIPHER_CTX *cipher_open(const char *key_path, bool reverse)
{
	EVP_CIPHER_CTX *cipher;
	uint8_t key[KEY_SIZE];

	key_read(key_path, key);
	cipher = EVP_CIPHER_CTX_new();
	if (!cipher || !EVP_CipherInit_ex(cipher, EVP_aes_128_ecb(), NULL, key, NULL, !reverse) ||
	    !EVP_CIPHER_CTX_set_padding(cipher, 0))
		cipher_failed();
	explicit_bzero(key, sizeof(key));
	return cipher;
}

static void cipher_apply(EVP_CIPHER_CTX *cipher, void *out, const void *in)
{
	int size;

	if (!EVP_CipherUpdate(cipher, out, &size, in, sizeof(struct block)) ||
	    size != sizeof(struct block))
		cipher_failed();
}

/* Both print the result, or return what is wrong with @item. */
static const char *scramble(EVP_CIPHER_CTX *cipher, const char *item)
{
	char token[TOKEN_LENGTH + 1];
	struct block block;
	uint64_t id;
	const char *fault = parse_id(SNOWFLAKE_DEC, item, &id);

	if (fault)
		return token_parse(item, &block) ? fault : "is no id; for a token, give --reverse";

	cipher_apply(cipher, block.bytes, (uint64_t[]){ htobe64(id), 0 });
	token_format(block, token);
	print("%s\n", token);
	return NULL;
}

static const char *unscramble(EVP_CIPHER_CTX *cipher, const char *item)
{
	struct block block;
	uint64_t plain[2];
	const char *fault = token_parse(item, &block);

	if (fault)
		return fault;

	cipher_apply(cipher, plain, block.bytes);
	if (plain[1])
		return "is not a token of this key: it is mistyped, made up or from another key";
	print("%" PRIu64 "\n", be64toh(plain[0]));
	return NULL;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "key-file", required_argument, NULL, 'K' },
		{ "reverse", no_argument, NULL, 'R' },
		ARGS_VERSION,
		ARGS_END,
	};
	struct args args = {
		.command = "snowflake-scramble", .help = help, .argc = argc, .argv = argv
	};
	const char *key_path = NULL, *item;
	EVP_CIPHER_CTX *cipher;
	bool reverse = false;
	struct list list;
	int option;

	while ((option = args_next(&args, options))) {
		if (option == 'K')
			key_path = optarg;
		else
			reverse = true;
	}
	if (!key_path)
		die(EXIT_USAGE, "this needs --key-file; see '%s --help'", args.command);
	cipher = cipher_open(key_path, reverse);

	list_init(&list, args.operands, args.argv, stdin);
	while ((item = list_next(&list))) {
		const char *fault = reverse ? unscramble(cipher, item) : scramble(cipher, item);

		if (fault)
			list_refuse(&list, fault);
	}
	EVP_CIPHER_CTX_free(cipher);
	return output_close(list.failed ? EXIT_FAILURE : EXIT_SUCCESS);
}
