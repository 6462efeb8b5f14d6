// SPDX-License-Identifier: GPL-2.0-only
'use strict';

module.exports = [
  require('@eslint/js').configs.recommended,
  { languageOptions: { globals: require('globals').node } },
  { files: ['**/*.js'], languageOptions: { sourceType: 'commonjs' } },
];
