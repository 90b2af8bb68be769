"""A raster as a Dask array. The recipe is one node of the graph, and each task adds the four numbers of its piece."""

import multiprocessing
from itertools import accumulate

import dask.array
import numpy as np
from dask.base import tokenize

from . import _threads
from ._recipe import Recipe, Values
from ._report import ShadecastWarning, warn, with_remedy

#: Part of each result's name. It stays as the first release had it, so that every later one knows its stores.
NAMING = "0.1.0"


def array(recipe: Recipe, bands: int, rows: tuple[int, ...], columns: tuple[int, ...]) -> dask.array.Array:
    """By band, row and column. The same request has the same name in every run, which lets a run resume."""
    recipe.terrain._unchanged_files()
    token = tokenize(
        NAMING,
        repr((recipe.terrain._fingerprint(), recipe.grid, *recipe.question.fingerprint())),
        rows,
        columns,
    )
    name, shared = f"{recipe.question.measure}-{token}", f"recipe-{token}"
    graph: dict[object, object] = {shared: recipe}
    for y, (top, height) in enumerate(zip(accumulate(rows, initial=0), rows, strict=False)):
        for x, (left, width) in enumerate(zip(accumulate(columns, initial=0), columns, strict=False)):
            graph[name, 0, y, x] = (_piece, shared, left, top, width, height)
    return dask.array.Array(graph, name, ((bands,), rows, columns), meta=np.empty((0, 0, 0), np.float32))


def _piece(recipe: Recipe, column: int, row: int, columns: int, rows: int) -> Values:
    # Dask's `processes` scheduler starts one process for each core.
    _threads.limit(1 if multiprocessing.parent_process() else None)
    whole = recipe.raster()
    if not columns * rows:
        return np.empty((len(recipe.bands(whole)), rows, columns), np.float32)
    part = whole.part(column, row, columns, rows)
    values, _ = recipe.values(part, (rows, columns), None)
    doubts = [] if recipe.has_warned else part.warnings()
    recipe.has_warned |= bool(doubts)
    lack = [] if recipe.has_missed_gpu else recipe.lack_of_gpu(part)
    recipe.has_missed_gpu |= bool(lack)
    for doubt in doubts + lack:
        message = f"in the piece at row {row}, column {column}, and perhaps in others, {doubt}"
        if _threads.dask_worker():
            import distributed

            distributed.warn(with_remedy(message), ShadecastWarning)
        else:
            warn([message])
    return values
