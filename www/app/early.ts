/** A script of its own, which runs while the app still loads: the splash's theme, and what is slow to answer. */

import { applyPreferences } from './model/settings/preferences';

applyPreferences();

export const configReply = fetch('config.json', { cache: 'no-cache' });
// The app reports a failure once it has loaded.
configReply.catch(() => {});

/** A page's first context takes much longer than its next. */
export const hasWebGl2 = document.createElement('canvas').getContext('webgl2') !== null;
