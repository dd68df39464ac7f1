"""Opens what format version 1 stored: an adaptive model's file, and a chip's state.

That learner had one mean a class and no exemplars. Its whitener, means and floors carry over
as they are. Its counts of recent rows have no equal here, and start afresh.
"""

from collections.abc import Mapping, Sequence
from math import ceil, prod
from typing import Any

import numpy as np
from pydantic import ConfigDict, Field

from ..errors import InputError, require_range
from ..support.arrays import Ints
from ..support.schema import IntMatrix, IntVector, Stored
from .arithmetic import OCTAVE, ONE, share
from .format import AdaptiveFormat
from .judgement import margin_of, novelty_of
from .reference import sight
from .state import AdaptiveState
from .training import FIRST_HEALTH, MEAN_ODDS

# The chip's memory, in order. Each list is padded to an even length, and the whole to 128 words.
_BY_FEATURE = ("floors", "origins", "previous", "repeats")
_BY_CLASS = ("limits", "shares", "evidence", "licences", "rejections")
_WORDS = (
    *("classes", "shift", "threshold", "allowance", "slack", "residual_level", "residual_target"),
    *("health", "turn", "stale_class", "stale_row"),
)
_TRIED_ROWS = 32  # made up about each mean, to measure the usual novelty


class _Kept(Stored):
    model_config = ConfigDict(extra="ignore")

    whitener: IntMatrix
    centroids: IntMatrix
    means: IntMatrix
    floors: IntVector
    shares: IntVector
    shift: int = Field(ge=0, le=31)
    threshold: int
    residual_level: int = Field(ge=-20 * OCTAVE, le=20 * OCTAVE)
    health: int = ONE


def _shapes(features: int, slots: int) -> dict[str, tuple[int, ...]]:
    pitch = features + features % 2
    matrices = {"whitener": (features, pitch), "centroids": (slots, pitch), "means": (slots, pitch)}
    lists = dict.fromkeys(_BY_FEATURE, (pitch,)) | dict.fromkeys(_BY_CLASS, (slots + slots % 2,))
    return {**matrices, **lists, **dict.fromkeys(_WORDS, ())}


def v1_state_words(features: int, slots: int) -> int:
    return ceil(sum(map(prod, _shapes(features, slots).values())) / 128) * 128


def v1_state(format: Mapping[str, Any], words: Sequence[int] | Ints) -> dict[str, Any]:
    """A chip's words, signed or unsigned, as the `state` of a model file of version 1."""
    features, slots = format["features"], format["slots"]
    signed = np.asarray(words, dtype=np.int64).astype(np.int16)
    if len(signed) != v1_state_words(features, slots):
        raise InputError(f"a state has {v1_state_words(features, slots)} words, not {len(signed)}")
    parts, start = {}, 0
    for name, shape in _shapes(features, slots).items():
        parts[name] = signed[start : start + prod(shape)].reshape(shape)
        start += prod(shape)
    classes = int(parts.pop("classes"))
    require_range("the number of classes", classes, 2, slots)
    del parts["origins"]
    for name in ("centroids", "means", *_BY_CLASS):
        parts[name] = parts[name][:classes]
    for name in ("whitener", "centroids", "means", "floors", "previous", "repeats"):
        parts[name] = parts[name][..., :features]
    return {name: part.tolist() for name, part in parts.items()}


def from_version_1(content: dict[str, Any]) -> dict[str, Any]:
    """A model file's content. Those of the other methods need no change."""
    classifier = content.get("classifier")
    if not isinstance(classifier, dict) or classifier.get("method") != "adaptive":
        return content
    old = _Kept.model_validate(classifier.get("state"))
    try:
        format = AdaptiveFormat(**classifier["format"])
    except (KeyError, TypeError):
        raise ValueError("the classifier's `format` is not one") from None
    classes = len(old.means)
    require_range("the number of classes", classes, 2, format.slots)
    is_mean = np.eye(format.class_rows, 1, dtype=np.int64)  # every exemplar starts at its mean
    patterns, centroids = (np.kron(rows, is_mean) for rows in (old.means, old.centroids))
    spreads = np.full(classes, max(old.residual_level, 0))

    # It kept no novelty of this kind, so rows with its usual residual stand in for real ones.
    whitener = old.whitener / 2**old.shift
    residuals = np.random.default_rng(0).normal(size=(_TRIED_ROWS * classes, format.features))
    residuals *= 2 ** (old.residual_level / OCTAVE) / np.sqrt(format.features)
    rows = np.tile(old.means, (_TRIED_ROWS, 1)) + residuals @ np.linalg.pinv(whitener)
    seen, _, _ = sight(patterns.astype(float), whitener, rows, MEAN_ODDS, spreads)
    state = AdaptiveState.started(
        format,
        **{
            name: getattr(old, name)
            for name in ("whitener", "floors", "shares", "shift", "threshold")
        },
        patterns=patterns,
        centroids=centroids,
        spreads=spreads,
        novelties=[round(novelty_of(seen, margin_of(seen.lead)).mean())] * classes,
        mean_odds=MEAN_ODDS,
        ceiling=ONE,
        health=min(old.health, share(FIRST_HEALTH)),
    )
    return content | {"classifier": classifier | {"state": state}}
