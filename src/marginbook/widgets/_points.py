"""What the widgets that show labelled points in the plane have in common."""

from typing import Any

import numpy as np
import traitlets
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from .. import plots, svm
from .._inputs import Array, finite_array, signs
from ..errors import NotSeparableError
from ._base import BookWidget
from ._traits import MOST_ITEMS, Items, length

RING: Any = {"s": 150, "fc": "none", "ec": plots.INK}  # marks a support vector
_LARGEST = 1e12  # beyond this, a drag of one pixel is lost in rounding


def _drawable(name: str, values: ArrayLike, shape: tuple[int | str, ...]) -> Array:
    array = finite_array(name, values, shape)
    if np.any(np.abs(array) > _LARGEST):
        raise ValueError(f"{name} has values beyond ±{_LARGEST:g}; rescale them first")
    return array


def _check_count(points: ArrayLike, most: int) -> None:
    if length(points) > most:
        raise ValueError(
            f"this widget holds at most {most} points, "
            f"not {length(points):,}; pass a sample of them"
        )


class _Points(Items[list[float]]):
    def validate(self, obj: Any, value: Any) -> list[list[float]]:
        _check_count(value, obj._most_points)
        if length(value) == 0:
            return []
        table = _drawable("points", value, ("n", 3))
        signs(table[:, 2], len(table))
        return list(table.tolist())


class PointsWidget(BookWidget):
    points = _Points()
    """A row [x₁, x₂, label] for each point."""
    _most_points = traitlets.Int(MOST_ITEMS).tag(sync=True)

    @property
    def X(self) -> Array:
        """The points as they now stand, of shape (n, 2)."""
        return np.array(self.points, dtype=np.float64).reshape(-1, 3)[:, :2]

    @property
    def y(self) -> Array:
        """Their labels, −1 or +1."""
        return np.array(self.points, dtype=np.float64).reshape(-1, 3)[:, 2]

    def set_data(self, X: ArrayLike, y: ArrayLike) -> None:
        """Replace the points; a widget on screen follows."""
        self.points = self._rows(X, y)

    def _rows(self, X: Any, y: Any, default: Any = (None, None)) -> list[list[float]]:
        X, y = default if X is None and y is None else (X, y)
        if X is None or y is None:
            raise ValueError("pass both X and y, or neither")
        _check_count(X, self._most_points)
        X = _drawable("X", X if length(X) else np.empty((0, 2)), ("n", 2))
        return list(np.column_stack([X, signs(y, len(X))]).tolist())

    def _draw(self, figure: Figure) -> None:
        ax = figure.subplots()
        plots.draw_points(ax, self.X, self.y)
        ax.margins(0.15)
        has_both = len(set(self.y)) == 2
        ax.set_title(self._draw_fit(ax) if has_both else "Each class needs a point")

    def _draw_fit(self, ax: Axes) -> str:
        """Draw the classifier over the points, and return a title. This is the SVM."""
        try:
            best = svm.solve_primal(self.X, self.y)
        except NotSeparableError:
            return "Not separable"
        plots.draw_street(ax, best.w, best.b)
        ax.scatter(*self.X[best.support].T, **RING)
        return f"Margin {best.margin:.3g}"
