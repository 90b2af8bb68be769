/** The functions of `node:test`, for a file that needs Chromium throughout. */

import { needing } from './needs.mjs';

export const { test, describe, before, beforeEach, after, afterEach } = needing('Chromium');
