"""Each source, and the misfit, as a map of the image that the samples came from."""

from dataclasses import dataclass
from io import BytesIO
from math import ceil

import numpy as np
from PIL import Image

from pmfviz.arrays import Array, Indices
from pmfviz.figures.board.screen import Screen, probes
from pmfviz.figures.board.subject import Look, Subject, colour_of
from pmfviz.figures.traces import FAILURE, POLYTOPE, Figure, Trace, plain_layout

_MAP_CELLS = 240_000  # in all maps together; a larger image is shown in means of blocks
_MOVING_CELLS = 40_000  # the same while a corner is dragged
_PANEL_ASPECT = 3.2
_VISIBLE = 0.005  # of a source's range: anything less outside it is rounding
_PINK = 1 / 32  # of a colour scale
_DARK, _LIGHT = "#101318", "#f2f2f2"


@dataclass(frozen=True, eq=False)
class _Tiles:
    """The sources and then the misfit, as images of means over blocks of `step` x `step` pixels."""

    step: int
    values: Array


class Maps:
    def __init__(self, subject: Subject) -> None:
        assert subject.table.pixels is not None
        self.subject, self.pixels, fit = subject, subject.table.pixels, subject.fit
        height, width = self.pixels.shape
        count, size = subject.rank + 1, np.array([width, height])
        # Tiles are numbered like words on a page, in the lines that let them be largest.
        pitch = size + max(size) * np.array([0.06, 0.2])
        columns = min(
            range(1, count + 1),
            key=lambda across: max(
                across * pitch[0] / _PANEL_ASPECT, ceil(count / across) * pitch[1]
            ),
        )
        self.corners = pitch * np.column_stack(np.divmod(np.arange(count), columns)[::-1])
        self.extent = np.vstack([[-0.5, -0.5], self.corners.max(axis=0) + size - 0.5])
        self.probes = probes(self.extent)
        down, across = np.nonzero(self.pixels >= 0)
        self.places = np.zeros((len(fit.sources), 2))
        self.places[self.pixels[down, across]] = np.column_stack([across, down])
        self.low, self.high = fit.polytope.bounding_box
        self.worst = float(np.nanquantile(fit.misfit, 0.995)) or 1.0
        layers = self._layers()
        self.fine, self.coarse = (self._tiles(layers, most) for most in (_MAP_CELLS, _MOVING_CELLS))

    def figure(self, look: Look, moving: bool = False) -> Figure:
        tiles, rank = self.coarse if moving else self.fine, self.subject.rank
        sources = look.remix.sources(tiles.values[..., :rank])
        traces = [
            self._tile(index, tiles.step, sources[..., index]) | self._scale(index)
            for index in range(rank)
        ]
        grey = {"zmin": 0, "zmax": self.worst, "colorscale": [[0, _DARK], [1, _LIGHT]]}
        traces.append(self._tile(rank, tiles.step, tiles.values[..., rank]) | grey)
        if len(look.selection.rows) and not moving:
            chosen = np.isin(self.pixels, look.selection.rows)[..., None].astype(float)
            veil = np.where(_block_means(chosen, tiles.step)[..., 0] > 0, 1.0, np.nan)
            white = {"colorscale": [[0, _LIGHT], [1, _LIGHT]], "opacity": 0.7}
            traces += [self._tile(index, tiles.step, veil) | white for index in range(rank + 1)]
        layout = plain_layout("")
        layout["margin"] = {"l": 4, "r": 4, "t": 26, "b": 4}
        (left, top), (right, bottom) = self.extent.tolist()
        hidden = {"visible": False, "constrain": "domain"}
        layout["xaxis"] = hidden | {"range": [left, right]}
        layout["yaxis"] = hidden | {"range": [bottom, top], "scaleanchor": "x"}
        titles = [(f"<b>{look.name(index)}</b>", colour_of(index)) for index in range(rank)]
        layout["annotations"] = [
            {
                "x": x + self.pixels.shape[1] / 2,
                "y": y - 0.5,
                "text": text,
                "font": {"color": colour},
            }
            | {"showarrow": False, "yanchor": "bottom"}
            for (x, y), (text, colour) in zip(
                self.corners.tolist(),
                [*titles, (f"misfit to {self.worst:.0%}", POLYTOPE)],
                strict=True,
            )
        ]
        return {"data": traces, "layout": layout}

    def pictures(self) -> list[bytes]:
        """Each source, and then the misfit, as a grey PNG with every pixel of the image."""
        low, high = np.append(self.low, 0), np.append(self.high, self.worst)
        files = []
        for layer in np.moveaxis((self._layers() - low) / (high - low), -1, 0):
            bands = np.dstack([np.nan_to_num(layer).clip(0, 1), np.isfinite(layer)])
            files.append(png((255 * bands).round().astype(np.uint8)))
        return files

    def marks(self, row: int, look: Look) -> Array:
        return self.corners + self.places[row]

    def row_at(self, screen: Screen, pointer: Array) -> int | None:
        places = (screen.points(pointer) - self.corners).round()
        on = ((places >= 0) & (places < self.pixels.shape[::-1])).all(axis=1)
        if not on.any():
            return None
        across, down = places[on][0].astype(int)
        return int(self.pixels[down, across]) if self.pixels[down, across] >= 0 else None

    def rows_in(self, screen: Screen, lasso: Array) -> Indices:
        found = [screen.enclosed(corner + self.places, lasso) for corner in self.corners]
        return np.unique(np.concatenate(found))

    def _layers(self) -> Array:
        fit = self.subject.fit
        layers = np.column_stack([fit.sources, fit.misfit])
        layers[fit.blank] = np.nan
        return self.subject.table.image(layers)

    def _tiles(self, layers: Array, most: int) -> _Tiles:
        step = ceil(np.sqrt(layers.size / most))
        return _Tiles(step, _block_means(layers, step))

    def _tile(self, index: int, step: int, values: Array) -> Trace:
        left, top = (self.corners[index] + (step - 1) / 2).tolist()
        grid = {"x0": left, "y0": top, "dx": step, "dy": step}
        return grid | {"type": "heatmap", "z": values, "showscale": False, "hoverinfo": "skip"}

    def _scale(self, index: int) -> Trace:
        """From dark to the component's colour. What lies below the source's range is pink."""
        low, high, colour = float(self.low[index]), float(self.high[index]), colour_of(index)
        stops = [[0, FAILURE], [_PINK, FAILURE], [_PINK, _DARK], [0.8, colour]]
        stops.append([1, _blend(colour, _LIGHT)])
        edge = low - _VISIBLE * (high - low)
        return {"zmin": (edge - _PINK * high) / (1 - _PINK), "zmax": high, "colorscale": stops}


def png(pixels: np.ndarray) -> bytes:
    stream = BytesIO()
    Image.fromarray(pixels).save(stream, "PNG")
    return stream.getvalue()


def _block_means(layers: Array, step: int) -> Array:
    """NaN where a whole block is."""
    if step == 1:
        return layers
    sums, counts = np.nan_to_num(layers), np.isfinite(layers).astype(np.float32)
    for axis in (0, 1):
        starts = np.arange(0, layers.shape[axis], step)
        sums, counts = (np.add.reduceat(each, starts, axis) for each in (sums, counts))
    return np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)


def _blend(first: str, second: str) -> str:
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes((a + b) // 2 for a, b in pairs).hex()
