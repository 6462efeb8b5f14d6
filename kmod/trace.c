// SPDX-License-Identifier: GPL-2.0-only

#include "draw.h"

#define CREATE_TRACE_POINTS
#include "trace.h"
