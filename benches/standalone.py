"""Runs a packed browser benchmark and prints what it says. It needs only Python and Chromium."""

import argparse
import http.server
import os
import queue
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent

endings: queue.Queue[tuple[str, str]] = queue.Queue()


class Handler(http.server.SimpleHTTPRequestHandler):
    """Serves the folder, and listens to the page: `/say` is a line, `/done` the end, and `/fail` a bad end."""

    def __init__(self, *connection: Any) -> None:
        super().__init__(*connection, directory=str(FOLDER))

    def do_POST(self) -> None:
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.send_response(204)
        self.end_headers()
        if self.path == "/say":
            print(text, flush=True)
        else:
            endings.put((self.path, text))

    def end_headers(self) -> None:
        # An isolated page has a finer clock.
        self.send_header("Cross-Origin-Opener-Policy", "same-origin")
        self.send_header("Cross-Origin-Embedder-Policy", "require-corp")
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not worth a line."""


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="*", help="NAME=VALUE, for the page")
    parser.add_argument("--chromium", default=os.environ.get("SHADECAST_CHROMIUM") or shutil.which("chromium"))
    parser.add_argument("--angle", default="gl-egl", help="Chromium's back end: gl-egl or vulkan")
    parser.add_argument("--limit", type=float, default=1200, help="the most seconds to wait")
    arguments = parser.parse_args()
    if not arguments.chromium:
        parser.error("found no chromium on the PATH: name it with --chromium")
    return arguments


def serve(handler: type[Handler]) -> str:
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def visit(url: str, arguments: argparse.Namespace, more_flags: str) -> str:
    """Opens a page in a Chromium that has nothing cached, not even shaders. Returns the page's last words."""
    flags = "headless no-sandbox no-proxy-server disable-background-networking ignore-gpu-blocklist enable-gpu"
    # Without a debugging port, a headless Chromium ends as soon as its page has loaded.
    flags += f" remote-debugging-port=0 use-angle={arguments.angle} {more_flags}"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [arguments.chromium, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={profile}", url]
        environment = {**os.environ, "EGL_PLATFORM": "surfaceless", "XDG_CACHE_HOME": profile}
        with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as browser:
            try:
                ending, words = endings.get(timeout=arguments.limit)
            except queue.Empty:
                ending, words = "/fail", f"the page did not finish in {arguments.limit:.0f} s"
            browser.terminate()
    if ending == "/fail":
        raise SystemExit(words)
    return words


def main() -> None:
    arguments = read_arguments()
    flags = "disable-gpu-vsync disable-frame-rate-limit window-size=1400,1000"
    visit(f"{serve(Handler)}/?{'&'.join(arguments.settings)}", arguments, flags)


if __name__ == "__main__":
    main()
