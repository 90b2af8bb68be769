import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { cone, CONE, shadeCentre } from './support/app.mjs';
import { decodePng, findProgram, json, output, reply, repo, serve } from './support/index.mjs';

/** Runs in the page. Playwright drives only its own build of Firefox, so the page reports by itself. */
async function report() {
  const send = (body) => fetch('/report', { method: 'POST', body });
  while (!window.shadecast) {
    const failure = document.querySelector('[role=alert]');
    if (failure) return send(failure.textContent);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  const { map, shade } = window.shadecast;
  await shade.whenIdle();
  map.redraw();
  map.getCanvas().toBlob(send);
}

/** On Linux, Firefox has no WebGL without an X server, even when headless. */
async function virtualDisplay() {
  const server = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp'], { stdio: ['ignore', 'pipe', 'ignore'] });
  await once(server, 'spawn');
  return { server, name: `:${parseInt(await once(server.stdout, 'data'))}` };
}

test('the app opens and shades in Firefox', { timeout: 120_000 }, async (t) => {
  const page = `${readFileSync(repo('www/dist/index.html'))}<script>(${report})()</script>`;
  const server = await serve({
    '/': repo('www/dist'),
    '/test.html': reply('text/html', page),
    '/config.json': json({ ...CONE.config, basemaps: [], search: null }),
    '/cone/': cone,
  });
  t.after(() => server.close());
  const reported = new Promise((resolve) =>
    server.mount('/report', async (request, response) => (resolve(await buffer(request)), response.end())),
  );

  // Firefox's own background requests end at this test's server, which it is given as a proxy.
  const { port } = new URL(server.url);
  const preferences = {
    'webgl.force-enabled': true,
    'network.dns.disabled': true,
    'network.proxy.type': 1,
    'network.proxy.failover_direct': false,
    'network.proxy.allow_bypass': false,
  };
  for (const scheme of ['http', 'ssl']) {
    Object.assign(preferences, {
      [`network.proxy.${scheme}`]: '127.0.0.1',
      [`network.proxy.${scheme}_port`]: Number(port),
    });
  }
  const profile = mkdtempSync(join(tmpdir(), 'shadecast-firefox-'));
  const lines = Object.entries(preferences).map((pair) => `user_pref(${pair.map((part) => JSON.stringify(part))});`);
  writeFileSync(join(profile, 'user.js'), lines.join('\n'));

  const display = process.platform === 'linux' ? await virtualDisplay() : null;
  const url = `${server.url}/test.html#${CONE.view}&t=2026-09-23T07:00`;
  const firefox = spawn(
    findProgram('SHADECAST_FIREFOX', ['firefox', 'firefox-esr']),
    ['--headless', '--no-remote', '--profile', profile, url],
    {
      env: { ...process.env, HOME: profile, DISPLAY: display?.name },
      stdio: 'ignore',
    },
  );
  const exited = once(firefox, 'exit');
  t.after(async () => {
    firefox.kill();
    await exited;
    display?.server.kill();
    rmSync(profile, { recursive: true, maxRetries: 10 });
  });

  const body = await Promise.race([reported, exited.then(() => 'Firefox ended early')]);
  assert.equal(body.slice(1, 4).toString(), 'PNG', body.slice(0, 300).toString());
  writeFileSync(output('app/firefox.png'), body);
  const { x, y, count } = shadeCentre(decodePng(body));
  assert.ok(count > 500 && x < -15 && Math.abs(y) < 5, `${count} shaded pixels around ${x}, ${y}`);
});
