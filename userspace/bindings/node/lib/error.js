// SPDX-License-Identifier: MIT
'use strict';

const UNBUNDLE =
  "keep the package out of the bundle, with serverExternalPackages: ['devsnowflake'] in " +
  "Next.js, externals in webpack, or esbuild's --external:devsnowflake";

class SnowflakeError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   * @param {ErrorOptions} [options]
   */
  constructor(code, message, options) {
    const hint = code === 'ENOENT' ? "; tests can call install() of 'devsnowflake/testing'" : '';
    super(`/dev/snowflake: ${message}${hint}`, options);
    this.code = code;
  }
}
SnowflakeError.prototype.name = 'SnowflakeError';

module.exports = { SnowflakeError, UNBUNDLE };
