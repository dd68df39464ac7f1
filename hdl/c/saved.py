"""The bytes of `enose_saved`: what a nose in C stores, and how they meet a model file."""

import struct
import zlib
from collections.abc import Sequence
from itertools import count

import numpy as np

from enose.model.dataset import label_key
from enose.model.errors import InputError
from enose.model.modelfile import Model
from enose.model.verdicts import UNKNOWN

from .room import with_room, with_slots

HEADER = struct.Struct("<III")  # the checksum of all that follows it, the design, the edition
_LEAST_NAME_BYTES = 32


def name_bytes(names: Sequence[str]) -> int:
    """The room for each name. It is a multiple of 4, so that the struct has no padding."""
    return max([_LEAST_NAME_BYTES, *(len(name.encode()) // 4 * 4 + 4 for name in names)])


def design(model: Model) -> int:
    """Models that share this number differ only in what they have learnt."""
    kept = model.model_dump_json(
        include={"frontend", "inputs", "classifier"}, exclude={"classifier": {"state"}}
    )
    return zlib.crc32(f"{kept}{model.on_chip.format.regions}".encode())


def saved_state(model: Model, *, gases: int | None = None, own: bool = False) -> bytes:
    """The bytes for `enose_restore`. Their edition is 0, or that of the model's `own` library."""
    model.on_chip.require_learning()
    return sealed(with_room(model, gases), own=own)


def sealed(model: Model, *, own: bool) -> bytes:
    """`saved_state`, with as many slots as `model` has."""
    number, stored, width = design(model), model.on_chip, name_bytes(model.classes)
    names = b"".join(name.encode().ljust(width, b"\0") for name in model.classes)
    body = names.ljust(stored.format.slots * width, b"\0") + np.array(stored.words, "<i2").tobytes()
    checked = HEADER.pack(0, number, zlib.crc32(body) | 1 if own else 0)[4:] + body
    return struct.pack("<I", zlib.crc32(checked)) + checked


def with_saved_state(model: Model, saved: bytes) -> Model:
    """`model` with the state and the names that its library in C has stored."""
    model.on_chip.require_learning()
    if len(saved) < HEADER.size or HEADER.unpack_from(saved)[0] != zlib.crc32(saved[4:]):
        raise InputError("the state is damaged or cut short; store all that `enose_seal` gives")
    sized = (with_slots(model, slots) for slots in range(model.on_chip.format.slots, 1, -1))
    its = next((each for each in sized if design(each) == HEADER.unpack_from(saved)[1]), None)
    format = (its or model).on_chip.format
    start = len(saved) - 2 * format.state_words
    if its is None or start < HEADER.size + format.slots:
        raise InputError("the state is of another model; give the one that was exported")
    learnt = its.on_chip.with_words(np.frombuffer(saved[start:], "<i2"))
    classifier = learnt.changed(format=model.on_chip.format)
    width = (start - HEADER.size) // format.slots
    names: list[str] = []
    for first in range(HEADER.size, start, width)[: classifier.class_count]:
        name = saved[first : first + width].partition(b"\0")[0].decode(errors="replace").strip()
        # C tells apart some names that a model file does not, such as 1 and 1.0.
        taken, spare = {"", UNKNOWN, *map(label_key, names)}, count(len(names) + 1)
        while label_key(name) in taken:
            name = f"gas {next(spare)}"
        names.append(name)
    return model.changed(classes=tuple(names), classifier=classifier)
