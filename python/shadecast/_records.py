"""For how long each record of a weather table holds."""

from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

Label: TypeAlias = Literal["start", "middle", "end"]
Milliseconds: TypeAlias = "np.typing.NDArray[np.int64]"

HOUR = 3_600_000

#: Records that are further apart than a month are instants.
LONGEST = 32 * 24 * HOUR

#: Steps that differ by no more than this share are alike: months, or a day on which the clocks change.
ALIKE = 0.12

#: So many like steps in a row are a rhythm of their own. Fewer are gaps in the usual one.
RUN = 4


def lengths(instants: Milliseconds, label: Label) -> Milliseconds:
    """The step to each record's neighbour, but not across a gap, nor across the leaps of a typical year."""
    times, which = np.unique(instants, return_inverse=True)
    if len(times) < 2:
        return np.zeros(len(instants), np.int64)
    steps = pd.Series(np.diff(times), dtype=float)
    usual = steps.quantile(0.5, interpolation="lower")
    runs = (steps.pct_change().abs() > ALIKE).cumsum()
    is_usual = (steps / usual - 1).abs() <= ALIKE
    if usual > LONGEST or (usual > HOUR and len(steps) > 1 and is_usual.sum() == 1):
        # Single readings, with no rhythm.
        return np.zeros(len(instants), np.int64)
    regular = steps.where((is_usual | (runs.map(runs.value_counts()) >= RUN)) & (steps <= LONGEST))
    # A record beside a gap is as long as those on its other side.
    forward, backward = np.minimum(regular.ffill().bfill(), steps), np.minimum(regular.bfill().ffill(), steps)
    after = np.append(forward, regular.ffill().iloc[-1])
    before = np.insert(np.asarray(backward), 0, regular.bfill().iloc[0])
    own = {"start": after, "end": before, "middle": np.minimum(before, after)}[label]
    # A logger's clock strays by milliseconds.
    return np.asarray(np.round(own / 1000) * 1000, np.int64)[which]
