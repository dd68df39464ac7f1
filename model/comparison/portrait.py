"""How some data looks to a model: patterns, a plane, and what makes a row unknown."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..angle.format import MAX_CLASSES
from ..angle.reference import unit
from ..dataset import Dataset
from ..errors import InputError
from ..modelfile import Model
from ..scoring import tally_of
from ..support.arrays import Floats, Ints
from ..support.tally import Tally
from ..verdicts import UNLABELLED, Verdicts

MOST_POINTS = 1500  # in the plane
CONFIDENCE = 0.95


class Ellipse(NamedTuple):
    """`width` and `height` are whole axes, and `degrees` is the slope of the first."""

    centre: tuple[float, float]
    width: float
    height: float
    degrees: float


@dataclass(frozen=True)
class Portrait:
    """The frozen integer model's view of every row.

    names:      the model's `classes` of them, then the labels that it does not know.
    truth:      each row's index in `names`, or `UNLABELLED`.
    signatures: by index in `names`, the mean unit vector of the `sensors`' steady responses.
    plane:      (points, 2) a sample of the rows, whose indices in `names` are `plane_owners`.
    threshold_degrees: None where no angle makes a row unknown.
    novelty:    of an adaptive model, in octaves above the limit beyond which a row is unknown.

    Where no row has a label, each stands for its nearest class in `signatures` and `plane`.
    """

    names: tuple[str, ...]
    classes: int
    truth: Ints
    verdicts: Verdicts
    sensors: tuple[str, ...]
    signatures: dict[int, Floats]
    plane: Floats
    plane_owners: Ints
    threshold_degrees: float | None
    novelty: Floats | None
    tally: Tally | None


def portray(model: Model, data: Dataset) -> Portrait:
    data.require_rows()
    known = data.targets(model.classes) != UNLABELLED
    strangers = data.take(~known).classes
    if len(strangers) > MAX_CLASSES:
        raise InputError(
            f"{data.name} has {len(strangers)} labels that the model does not know; check that "
            "the label column names the gas"
        )
    names, verdicts = (*model.classes, *strangers), model.classify(data)
    truth, vectors = data.targets(names), model.inputs.select(data)
    owners = truth if (truth != UNLABELLED).any() else verdicts.nearest
    steady = [index for index, column in enumerate(model.inputs.features) if column.steady]
    steady = steady or list(range(vectors.shape[1]))
    patterns, owned = unit(vectors[:, steady]), np.flatnonzero(owners != UNLABELLED)
    shown = np.sort(np.random.default_rng(0).permutation(owned)[:MOST_POINTS])
    stored = model.classifier
    return Portrait(
        names=names,
        classes=len(model.classes),
        truth=truth,
        verdicts=verdicts,
        sensors=tuple(model.inputs.features[index].name for index in steady),
        signatures={int(n): patterns[owners == n].mean(axis=0) for n in np.unique(owners[owned])},
        plane=_flatten(stored.embed(stored.read(model.inputs, data.take(shown))), owners[shown]),
        plane_owners=owners[shown],
        threshold_degrees=stored.limit_degrees,
        novelty=stored.novelty(stored.read(model.inputs, data)),
        tally=tally_of(verdicts, data),
    )


def confidence_ellipse(points: Floats) -> Ellipse | None:
    """That which holds `CONFIDENCE` of a normal cloud like these (points, 2); None if too few."""
    if len(points) < 3:
        return None
    variances, axes = np.linalg.eigh(np.cov(points.T))
    width, height = 2 * np.sqrt(-2 * np.log(1 - CONFIDENCE) * np.maximum(variances, 0))
    x, y = points.mean(axis=0)
    return Ellipse((x, y), width, height, float(np.degrees(np.arctan2(axes[1, 0], axes[0, 0]))))


def _flatten(points: Floats, owners: Ints) -> Floats:
    """The plane in which the class means lie farthest apart. A line is spread out by row order."""
    points = points - points.mean(axis=0)
    points = points / (points.std() or 1)
    if points.shape[1] == 1:
        return np.column_stack([points, np.linspace(-1, 1, len(points))])
    means = np.array([points[owners == owner].mean(axis=0) for owner in np.unique(owners)])
    # The scatter of the points chooses only where fewer than three means leave an axis free.
    spread = means.T @ means + 1e-3 * points.T @ points / len(points)
    return np.asarray(points @ np.linalg.eigh(spread)[1][:, :-3:-1])
