// Runs in the app's page. It notes when the GPU has drawn the first shade on the map, and when the last tile is shown.
void (async () => {
  const before = new URLSearchParams(location.search).get('before');
  const moment = () => {
    const tiles = performance.getEntriesByType('resource').filter(({ name }) => name.endsWith('.png'));
    return {
      seconds: performance.now() / 1e3,
      megabytes: tiles.reduce((sum, tile) => sum + tile.transferSize, 0) / 1e6,
    };
  };
  // Ground that is still awaited is hatched, and has no answer.
  const isShaded = (app) => app && app.shade.inSun(app.map.getCenter()) !== null;
  while (!isShaded(window.shadecast)) await new Promise(requestAnimationFrame);
  const gl = window.shadecast.map.getCanvas().getContext('webgl2');
  gl.finish();
  await new Promise(requestAnimationFrame);
  const first = moment();
  await window.shadecast.shade.whenIdle();
  const renderer = gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL);
  const screen = `${renderer}, ${innerWidth} x ${innerHeight}`;
  const figures = JSON.stringify({ 'first shadows': first, complete: moment(), screen });
  if (before) await fetch('/done', { method: 'POST', body: `[${before},${figures}]` });
  else location.assign(`//localhost:${location.port}/lobby.html?before=${encodeURIComponent(figures)}`);
})().catch((error) => fetch('/fail', { method: 'POST', body: error.stack }));
