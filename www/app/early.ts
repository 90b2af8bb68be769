/** What is slow to answer. This is a script of its own, so it asks while the app still loads. */

export const configReply = fetch('config.json', { cache: 'no-cache' });
// The app reports a failure once it has loaded.
configReply.catch(() => {});

/** A page's first context takes much longer than its next. */
export const hasWebGl2 = document.createElement('canvas').getContext('webgl2') !== null;
