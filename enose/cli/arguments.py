"""Options that several commands share."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from enose.model.options import TrainingOptions


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file that `enose train` wrote")


def add_learn(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--learn",
        action="store_true",
        help="classify each row in turn, then learn: a label teaches, and no label self-trains",
    )


def add_consent(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--new",
        action="append",
        default=[],
        metavar="NAME",
        help="this label is a new gas, though it is nearly the name of an old one",
    )
    parser.add_argument(
        "--anyway",
        action="store_true",
        help="learn even from rows that seem mislabelled, in another unit, or with a dead sensor",
    )


def add_lanes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--lanes",
        type=int,
        metavar="N",
        help="input bits multiplied in a cycle: more is faster and larger, with the same results",
    )


def add_converter(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--adc", type=str.lower, choices=("mcp3208", "mcp3008", "ads1115"), help="the converter"
    )


def _words(text: str) -> dict[str, int]:
    try:
        pairs = (item.split("=") for item in text.split(","))
        return {name.strip(): int(value) for name, value in pairs}
    except ValueError:
        raise argparse.ArgumentTypeError("expected a list like sample=12,centroid=10") from None


def add_training(parser: argparse.ArgumentParser, default_method: str = "adaptive") -> None:
    group = parser.add_argument_group("training")
    group.add_argument(
        "--method", metavar="NAME", help=f"adaptive, angle or lda; default: {default_method}"
    )
    group.add_argument(
        "--centroids", type=int, default=1, metavar="N", help="most centroids a class (angle)"
    )
    group.add_argument(
        "--equalise", action="store_true", help="give all sensors the same mean level (angle)"
    )
    group.add_argument(
        "--threshold", type=float, metavar="DEGREES", help="angle beyond which a gas is unknown"
    )
    group.add_argument(
        "--words",
        type=_words,
        default={},
        metavar="LIST",
        help="such as cosine=15,order=1, with sample=12,centroid=10 (angle) or whitener=16",
    )
    group.add_argument(
        "--lda-self-training",
        action="store_true",
        help="lda also learns from rows without a label; it harms where gases are alike",
    )
    group.add_argument(
        "--within",
        type=float,
        metavar="SECONDS",
        help="give the verdict this long after an exposure starts, not at its end",
    )
    group.add_argument("--seed", type=int, default=0, help="of every random choice")


def training_options(args: argparse.Namespace) -> TrainingOptions:
    from enose.model.options import TrainingOptions

    return TrainingOptions(
        centroids=args.centroids,
        equalise=args.equalise,
        threshold_degrees=args.threshold,
        words=args.words,
        seed=args.seed,
        lda_self_training=args.lda_self_training,
    )
