"""3D models of buildings."""

import os
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Literal, TypeAlias

from . import _native
from ._report import Record


@dataclass(frozen=True)
class Model:
    """IFC or CityJSON, which lies where it says, or glTF, GLB or OBJ, which stands `at` a longitude and latitude."""

    path: str | os.PathLike[str]
    at: tuple[float, float] | None = None
    _: KW_ONLY
    turn: float = 0.0
    """Degrees clockwise. Unturned, its x runs east, and IFC lies as it says."""
    lift: float = 0.0
    """Metres from the ground to its lowest point, or to the ground floor of IFC."""
    scale: float | None = None
    """Metres in one of its units. By default its file or its size decides."""
    up: Literal["y", "z"] | None = None
    """Its upward axis. By default its file or its maker decides."""
    crs: str | None = None
    """For CityJSON or IFC that names none, or a wrong one."""
    proposed: bool = False
    """Whether it is part of the proposal rather than of what stands."""
    # Stored maps are known by the repr, and do not depend on this.
    windows: bool = field(default=True, repr=False)
    """Whether the windows of IFC are subjects of a study."""

    def _layer(self) -> Record:
        return {
            "kind": "model",
            "source": _native.Files.source_at(os.fspath(self.path)),
            "at": None if self.at is None else {"lon": float(self.at[0]), "lat": float(self.at[1])},
            "turn": float(self.turn),
            "raise": float(self.lift),
            "scale": None if self.scale is None else float(self.scale),
            "up": self.up,
            "crs": self.crs,
            "proposed": self.proposed,
            "windows": self.windows,
        }


Models: TypeAlias = Model | str | os.PathLike[str] | list[Model | str | os.PathLike[str]]


def models_of(given: Models | None) -> list[Model]:
    """With absolute paths, since a worker may run in another folder."""
    listed = [] if given is None else given if isinstance(given, list) else [given]
    models = (each if isinstance(each, Model) else Model(each) for each in listed)
    return [replace(model, path=os.path.abspath(os.path.expanduser(model.path))) for model in models]
