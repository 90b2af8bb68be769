"""Made-up surveys, and a server that counts what it sends of them. The tests use these too."""

import http.server
import io
import struct
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Protocol, TypeAlias

import laspy
import lazrs
import numpy as np
import pyproj

Numbers: TypeAlias = np.typing.NDArray[np.float64]

#: From metres east and north of the origin to the height and the class of what a pulse meets there.
Landscape: TypeAlias = Callable[[Numbers, Numbers], tuple[Numbers, Numbers]]

CRS = "EPSG:32632"
ORIGIN = (679_500, 5_235_000, 0)


def town(x: Numbers, y: Numbers) -> tuple[Numbers, Numbers]:
    """Blocks of 12 to 24 m every 60 m, on ground that rises to the north. The origin is in a street."""
    is_roof = (x % 60 > 15) & (x % 60 < 45) & (y % 60 > 15) & (y % 60 < 45)
    roofs = 12 + 3 * ((x // 60 * 7 + y // 60 * 3) % 5)
    return 500 + 0.01 * y + is_roof * roofs, np.where(is_roof, 6.0, 2.0)


def points(x: Numbers, y: Numbers, z: Numbers, classes: Numbers, crs: str | None = CRS) -> laspy.LasData:
    """Single returns, in LAS 1.4."""
    header = laspy.LasHeader(version="1.4", point_format=6)
    header.offsets, header.scales = np.array(ORIGIN), np.full(3, 0.01)
    if crs:
        header.add_crs(pyproj.CRS(crs))
    cloud = laspy.LasData(header)
    cloud.x, cloud.y, cloud.z = x + ORIGIN[0], y + ORIGIN[1], z
    cloud.classification = classes.astype("uint8")
    cloud.return_number = cloud.number_of_returns = np.ones(len(x), "uint8")
    return cloud


def flown(landscape: Landscape, west: float, south: float, side: float, across: int, seed: int = 0) -> laspy.LasData:
    """A pulse somewhere in each of `across` by `across` cells of a square."""
    random = np.random.default_rng(seed)
    x, y = (
        edge + (index.ravel() + random.random(index.size)) * side / across
        for edge, index in zip((west, south), np.meshgrid(np.arange(across), np.arange(across)), strict=True)
    )
    heights, classes = landscape(x, y)
    return points(x, y, heights + random.normal(0, 0.02, x.size), classes)


class Served(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, part: slice, /) -> bytes: ...


class Copc:
    """A square around the origin as COPC (https://copc.io). Every node has as many points, in as many bytes, so that
    one can be made when it is read."""

    def __init__(self, landscape: Landscape, side: float, depth: int, across: int, node_bytes: int) -> None:
        self.landscape, self.side, self.across, self.node_bytes = landscape, side, across, node_bytes
        self.nodes = [(level, x, y) for level in range(depth + 1) for y in range(2**level) for x in range(2**level)]
        self.compression = lazrs.LazVlr.new_for_compression(6, 0, True)
        self.first = len(self._head(0))
        self.head = self._head(self.first + node_bytes * len(self.nodes))
        entries = (
            struct.pack("<4iQ2i", *node, 0, self.first + index * node_bytes, node_bytes, across**2)
            for index, node in enumerate(self.nodes)
        )
        self.hierarchy = struct.pack("<2x16sHQ32x", b"copc", 1000, 32 * len(self.nodes)) + b"".join(entries)
        self.node = cache(self._node)

    def _head(self, hierarchy: int) -> bytes:
        half, count = self.side / 2, len(self.nodes) * self.across**2
        cube = *ORIGIN[:2], 400 + half, half, self.side / self.across
        records = [
            (b"copc", 1, struct.pack("<5d2Q104x", *cube, hierarchy + 60, 32 * len(self.nodes))),
            (b"laszip encoded", 22204, bytes(self.compression.record_data())),
            (b"LASF_Projection", 2112, pyproj.CRS(CRS).to_wkt("WKT1_GDAL").encode()),
        ]
        described = b"".join(struct.pack("<2x16s2H32x", user, id, len(data)) + data for user, id, data in records)
        bounds = [ORIGIN[axis] + sign * half for axis in (0, 1) for sign in (1, -1)]
        header = struct.pack("<4s2xH16x2B68xH2IBH24x", b"LASF", 16, 1, 4, 375, 375 + len(described), 3, 0x86, 30)
        header += struct.pack("<12d8xQI2Q112x", *[0.01] * 3, *ORIGIN, *bounds, 600, 400, hierarchy, 1, count, count)
        return header + described + bytes(8)

    def cloud_of(self, index: int) -> laspy.LasData:
        level, x, y = self.nodes[index]
        side = self.side / 2**level
        return flown(self.landscape, x * side - self.side / 2, y * side - self.side / 2, side, self.across, index)

    def _node(self, index: int) -> bytes:
        packed = io.BytesIO()
        compressor = lazrs.LasZipCompressor(packed, self.compression)
        compressor.compress_many(self.cloud_of(index).points.array.tobytes())
        compressor.done()
        chunk = packed.getvalue()[8 : int.from_bytes(packed.getvalue()[:8], "little")]
        assert len(chunk) <= self.node_bytes
        return chunk.ljust(self.node_bytes, b"\0")

    def __len__(self) -> int:
        return self.first + self.node_bytes * len(self.nodes) + len(self.hierarchy)

    def __getitem__(self, part: slice, /) -> bytes:
        start, stop, _ = part.indices(len(self))
        first, last = (min(max(at - self.first, 0) // self.node_bytes, len(self.nodes)) for at in (start, stop - 1))
        pieces = [self.node(at) if at < len(self.nodes) else self.hierarchy for at in range(first, last + 1)]
        begin = self.first + first * self.node_bytes if first else 0
        return b"".join(pieces if first else [self.head, *pieces])[start - begin : stop - begin]


class OnDisk:
    def __init__(self, path: Path) -> None:
        self.path = path

    def __len__(self) -> int:
        return self.path.stat().st_size

    def __getitem__(self, part: slice, /) -> bytes:
        with self.path.open("rb") as file:
            file.seek(part.start)
            return file.read(part.stop - part.start)


@dataclass
class Server:
    url: str = ""
    #: The bytes of each answer.
    sent: list[int] = field(default_factory=list)
    knows_ranges: bool = True
    version: str = "1"


@contextmanager
def serving(files: Mapping[str, Served]) -> Iterator[Server]:
    """Serves files by their names on a loopback port."""
    state = Server()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if (file := files.get(self.path.lstrip("/").partition("?")[0])) is None:
                return self.send_error(404)
            first, last = map(int, self.headers["Range"][6:].split("-")) if state.knows_ranges else (0, len(file))
            part = file[first : last + 1]
            state.sent.append(len(part))
            self.send_response(206 if state.knows_ranges else 200)
            self.send_header("Content-Length", str(len(part)))
            self.send_header("ETag", f'"{state.version}"')
            self.end_headers()
            self.wfile.write(part)

        def log_message(self, *_: object) -> None:
            pass

    class Listener(http.server.ThreadingHTTPServer):
        request_queue_size = 64

    with Listener(("127.0.0.1", 0), Handler) as server:
        state.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield state
        finally:
            server.shutdown()
