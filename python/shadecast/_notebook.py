"""A map in a notebook. The page shades it, and asks the kernel for tiles of heights."""

import datetime as dt
from pathlib import Path
from typing import Any, Unpack

try:
    import anywidget
    import traitlets
except ImportError as error:
    raise ImportError('shadecast.Map needs anywidget: pip install "shadecast[notebook]"') from error

from ._terrain import Dem, Layers, terrain_of
from ._time import Clock, When

STATIC = Path(__file__).parent / "static"


class Map(anywidget.AnyWidget):
    """The live shade of a terrain, with sliders for the day and the time. `time` follows them, and can be set."""

    _esm = STATIC / "map.js"
    _css = STATIC / "map.css"

    #: In Unix milliseconds.
    instant = traitlets.Float().tag(sync=True)
    #: In CSS pixels.
    height = traitlets.Int().tag(sync=True)
    #: What the page needs once.
    _setup = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        dem: Dem,
        time: When | None = None,
        *,
        basemap: str | None = None,
        basemap_credit: str = "",
        height: int = 480,
        timezone: str | None = None,
        **layers: Unpack[Layers],
    ) -> None:
        """`time` is by default 9 in the morning today. `basemap` is a URL template of pictures, in place of relief."""
        self._terrain = terrain_of(dem, layers)
        west, south, east, north = bounds = self._terrain._own_bounds() or [-180, -85, 180, 85]
        self._clock = Clock.at([[(west + east) / 2, (south + north) / 2]], timezone)[0][0]
        morning = self._clock.times([dt.datetime.now().timestamp() * 1000])[0].replace(hour=9, minute=0, second=0)
        setup = {
            "tileJson": self._terrain._engine.tile_json,
            "bounds": bounds,
            "timeZone": self._clock.zone,
            "basemap": basemap,
            "basemapCredit": basemap_credit,
        }
        super().__init__(instant=self._clock.instant(morning if time is None else time), height=height, _setup=setup)
        self.on_msg(self._answer)

    @property
    def time(self) -> dt.datetime:
        """The moment that it shows, on the place's clock."""
        return self._clock.times([self.instant])[0]

    @time.setter
    def time(self, time: When) -> None:
        self.instant = self._clock.instant(time)

    def _answer(self, _widget: object, request: dict[str, Any], _buffers: object) -> None:
        """A request without a tile is for the wasm module, which would otherwise be saved with every notebook."""
        try:
            tile = request.get("tile")
            content = self._terrain._engine.tile(*tile) if tile else (STATIC / "shadecast.wasm").read_bytes()
        except (OSError, ValueError) as error:
            self.send({"id": request["id"], "error": str(error)})
        else:
            self.send({"id": request["id"]}, [content])
