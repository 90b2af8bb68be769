import { once } from 'node:events';
import { createServer } from 'node:http';
import sirv from 'sirv';

/**
 * A loopback server. `routes` maps a path prefix to a folder or to a `(request, response, next)` handler, which sees
 * `request.url` without the prefix; the longest prefix wins. Replies allow any origin unless a handler removes that
 * header, and are never cached. `requests` lists the paths asked for, in order.
 */
export async function serve(routes = {}) {
  const handlers = new Map();
  const requests = [];
  const mount = (prefix, target) => handlers.set(prefix, typeof target === 'string' ? folder(target) : target);
  for (const [prefix, target] of Object.entries(routes)) mount(prefix, target);

  let isDown = false;
  const server = createServer((request, response) => {
    if (isDown) return void request.socket.destroy();
    requests.push(request.url);
    response.setHeader('Access-Control-Allow-Origin', '*');
    response.setHeader('Cache-Control', 'no-store');
    const missing = () => response.writeHead(request.url === '/favicon.ico' ? 204 : 404).end();
    const [prefix] = [...handlers.keys()].filter((p) => request.url.startsWith(p)).sort((a, b) => b.length - a.length);
    if (prefix === undefined) return missing();
    request.url = `/${request.url.slice(prefix.length).replace(/^\//, '')}`;
    handlers.get(prefix)(request, response, missing);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    mount,
    /** While it is down, it cuts every connection. */
    setDown: (value) => void (isDown = value),
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

/** A handler that serves the files of a folder, byte ranges included. */
export const folder = (path) => sirv(path, { dev: true });

/** A handler that always gives the same reply. */
export const reply =
  (type, body, status = 200) =>
  (_request, response) =>
    response.writeHead(status, { 'Content-Type': type }).end(body);

/** A handler that always answers with this value as JSON. */
export const json = (value) => reply('application/json', JSON.stringify(value));
