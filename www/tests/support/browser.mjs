import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

/** The program that the environment variable `setting` names, or else the first of `names` on the PATH. */
export function findProgram(setting, names) {
  const folders = process.env.PATH.split(delimiter);
  const path = process.env[setting] ?? names.flatMap((name) => folders.map((f) => join(f, name))).find(existsSync);
  if (!path) throw new Error(`Found no ${names[0]} on the PATH. Install it, or set ${setting} to its path.`);
  return path;
}

/** How to start headless Chromium with WebGL2 on EGL (Mesa's llvmpipe without a GPU). It can reach nothing but loopback. */
export function chromiumOptions(extraArguments = []) {
  return {
    executablePath: findProgram('SHADECAST_CHROMIUM', ['chromium', 'chromium-browser', 'google-chrome']),
    env: { ...process.env, EGL_PLATFORM: 'surfaceless' },
    args: [
      ...(process.platform === 'linux' ? ['--use-angle=gl-egl'] : []),
      '--ignore-gpu-blocklist',
      '--enable-gpu',
      '--disable-quic',
      '--disable-background-networking',
      '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
      ...extraArguments,
    ],
  };
}

export const launchAsWithGpu = (extraArguments) => chromium.launch(chromiumOptions(extraArguments));

/**
 * Without a GPU, Chromium puts a page's layers together far more cheaply by itself than through llvmpipe. WebGL stays on
 * EGL. Benchmarks keep the usual way.
 */
const COMPOSITING = process.env.NODE_TEST_CONTEXT ? ['--disable-gpu-compositing'] : [];

export const launch = (extraArguments = []) => launchAsWithGpu([...COMPOSITING, ...extraArguments]);

/**
 * Opens `url` in a fresh context; `page.close()` closes both. `before` is a function to run ahead of the page's own
 * scripts, and the other options are Playwright's. `page.problems` collects uncaught errors and console warnings.
 * A service worker would copy the whole app in each test, so it takes `serviceWorkers: 'allow'`.
 */
export async function openPage(browser, url, { before, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 640, height: 480 }, serviceWorkers: 'block', ...options });
  page.setDefaultTimeout(1000 * (process.env.SHADECAST_PATIENCE ?? 60));
  page.problems = [];
  page.on('pageerror', (error) => page.problems.push(error.stack ?? String(error)));
  page.on('console', (message) => {
    if (/^Service Worker registration blocked/.test(message.text())) return;
    if (['error', 'warning'].includes(message.type())) page.problems.push(message.text());
  });
  if (before) await page.addInitScript(before);
  await page.goto(url);
  return page;
}
