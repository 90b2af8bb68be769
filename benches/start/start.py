"""Loads the app from cold over a slow line, and prints when its shadows showed.

Each new Chromium loads it twice, under two names of this host. The second load has nothing cached but the GPU's
shaders. Chromium needs a font on the system, or it ends at the page's first text.
"""

import gzip
import json
import statistics
import threading
import time
from typing import ClassVar
from urllib.parse import urlsplit

from standalone import FOLDER, Handler, read_arguments, serve, visit

BYTES_A_SECOND = 20e6 / 8
LATENCY = 0.05
PACKET = 8192
LOADS = 5

CONFIG = {
    "elevation": [{"id": "tyrol", "name": "Tyrol", "source": "/tyrol/tiles.json"}],
    "basemaps": [],
    "search": None,
}
VIEW = "#map=11/47.3/11.42&t=2026-09-23T05:25Z"
# The browser's own start is over before the app is asked for.
LOBBY = f"<script>setTimeout(() => location.assign('/app/index.html' + location.search + '{VIEW}'), 2000)</script>"


def site() -> dict[str, bytes]:
    """Each address's file as a static host would send it: compressed, unless it is a tile."""
    files = {f"/{path.relative_to(FOLDER)}": path.read_bytes() for path in FOLDER.rglob("*") if path.is_file()}
    files["/lobby.html"] = LOBBY.encode()
    files["/app/config.json"] = json.dumps(CONFIG).encode()
    files["/app/index.html"] = files["/app/index.html"].replace(
        b"<title>", b"<script>%s</script><title>" % files["/watch.js"]
    )
    return {path: body if path.endswith(".png") else gzip.compress(body, 6) for path, body in files.items()}


class SlowHandler(Handler):
    """All connections share one line, a packet at a time."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    files: ClassVar = site()
    line = threading.Lock()
    line_free_at = 0.0

    def do_GET(self) -> None:
        time.sleep(LATENCY)
        path = urlsplit(self.path).path
        if (body := self.files.get(path)) is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "max-age=60")
        if not path.endswith(".png"):
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        arrival = time.monotonic()
        for start in range(0, len(body), PACKET):
            packet = body[start : start + PACKET]
            with self.line:
                arrival = SlowHandler.line_free_at = max(arrival, self.line_free_at) + len(packet) / BYTES_A_SECOND
            time.sleep(max(arrival - time.monotonic(), 0))
            self.wfile.write(packet)


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def main() -> None:
    arguments, server = read_arguments(), serve(SlowHandler)
    pairs = [json.loads(visit(f"{server}/lobby.html", arguments, "window-size=1280,800")) for _ in range(LOADS)]
    print(pairs[0][0]["screen"])
    for name, loads in zip(["In a new browser", "With shaders compiled"], zip(*pairs, strict=True), strict=True):
        for moment in ["first shadows", "complete"]:
            seconds, megabytes = (spread([load[moment][unit] for load in loads]) for unit in ["seconds", "megabytes"])
            print(f"{name}, {moment}: {seconds} s, {megabytes} MB of tiles")


if __name__ == "__main__":
    main()
