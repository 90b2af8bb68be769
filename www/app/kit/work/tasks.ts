/** Keeping the main thread's tasks short. */

/** Lets the page draw and take input between two changes that each set much in motion. */
export const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/** A page's first formatted number loads the browser's locale data, which takes longer than a whole panel. */
export const loadLocale = () => void (0).toLocaleString('en');
