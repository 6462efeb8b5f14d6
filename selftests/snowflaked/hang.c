// SPDX-License-Identifier: GPL-2.0-only
/* For LD_PRELOAD: a resolver that never answers. */

#include <unistd.h>

int getaddrinfo(void);

int getaddrinfo(void)
{
	for (;;)
		pause();
}
