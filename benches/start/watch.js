// Runs in the app's page. It notes when the map's first shade is on the screen, and when the last tile is shown.
void (async () => {
  const before = new URLSearchParams(location.search).get('before');
  const moment = (time) => {
    const tiles = performance
      .getEntriesByType('resource')
      .filter(({ name, responseEnd }) => name.endsWith('.png') && responseEnd <= time);
    return {
      seconds: time / 1e3,
      megabytes: tiles.reduce((sum, tile) => sum + tile.transferSize, 0) / 1e6,
    };
  };
  /** When what has been drawn so far reaches the screen: the browser tells that of a full stop that goes with it. */
  const presented = () =>
    new Promise((resolve) => {
      new PerformanceObserver((list) => resolve(list.getEntries()[0].renderTime)).observe({ type: 'element' });
      document.body.insertAdjacentHTML('beforeend', '<p elementtiming="shade" style="position:fixed;top:50%">.</p>');
    });
  // Ground that is still awaited is hatched, and has no answer.
  const isShaded = (app) => app && app.shade.inSun(app.map.getCenter()) !== null;
  while (!isShaded(window.shadecast)) await new Promise(requestAnimationFrame);
  const first = moment(await presented());
  await window.shadecast.shade.whenIdle();
  const gl = window.shadecast.map.getCanvas().getContext('webgl2');
  const renderer = gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL);
  const screen = `${renderer}, ${innerWidth} x ${innerHeight}`;
  const figures = JSON.stringify({ 'first shadows': first, complete: moment(performance.now()), screen });
  if (before) await fetch('/done', { method: 'POST', body: `[${before},${figures}]` });
  else location.assign(`//localhost:${location.port}/lobby.html?before=${encodeURIComponent(figures)}`);
})().catch((error) => fetch('/fail', { method: 'POST', body: error.stack }));
