// SPDX-License-Identifier: GPL-2.0-only
// It is only compiled: the declarations must resolve for a user, and must refuse a mistake.

import { Layout, SnowflakeError, configure, nextId, nextIdAsync, type Parts } from 'devsnowflake';
import { install } from 'devsnowflake/testing';

configure({ layout: Layout.parse('discord') });
install({ layout: Layout.preset('discord', { epochMs: 0 }), clock: new Date() });
export const parts: Parts = Layout.preset('twitter').decode(await nextIdAsync());
export const codeOf = (error: unknown) => (error instanceof SnowflakeError ? error.code : '');
// @ts-expect-error An id is not a number.
export const rounded: number = nextId();
