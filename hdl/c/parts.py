"""The constants, tables and C files that each part of a nose adds to its library."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import groupby
from typing import Any

from enose.model.adaptive import arithmetic
from enose.model.adaptive.concentration import CODES_AN_OCTAVE, HIGHEST_CODE, UNIT_CODE
from enose.model.adaptive.format import SAMPLE_WIDTH, AdaptiveFormat
from enose.model.adaptive.judgement import Cause
from enose.model.adaptive.state import LOG_BIAS
from enose.model.adaptive.stored import AdaptiveModel
from enose.model.angle.format import AngleFormat
from enose.model.angle.stored import AngleModel
from enose.model.frontend import settings
from enose.model.frontend.labels import air_mask
from enose.model.modelfile import Model

from ..adaptive.instructions import Op, Register, Source
from ..adaptive.program import AdaptiveProgram
from ..firmware.expressions import Mode
from ..firmware.program import Condition
from ..frontend import assembler
from ..frontend.program import FrontEndProgram
from .saved import HEADER, design, name_bytes, sealed

SPARE_WORDS = 64  # after the learner's memory, which `COLUMNS_AT_ONCE` may read


@dataclass
class Parts:
    """`tables` have a C type and values; `facts` are for the templates."""

    files: list[str] = field(default_factory=list)
    constants: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, tuple[str, Sequence[int]]] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=lambda: {"learner": None, "front": None})

    def name(self, prefix: str, members: type[Enum]) -> None:
        self.constants |= {f"{prefix}_{each.name}": each.value for each in members}


def add_arccos(parts: Parts, format: AngleFormat) -> None:
    parts.constants |= {
        "ROOT_WIDTH": format.root_width,
        "COSINE_BITS": format.cosine_frac_bits,
        "CENTROID_BITS": format.centroid_frac_bits,
        "ANGLE_BITS": format.angle_frac_bits,
        "RIGHT_ANGLE": f"{format.right_angle}UL",
        "ARCSIN_TABLE_BITS": format.arccos_table_bits,
    }
    table = format.arcsin_table().tolist() if format.arccos_table_bits else None
    parts.tables["ARCSIN"] = "uint32_t", table or format.horner_coefficients


def add_angle(parts: Parts, stored: AngleModel, model: Model | None) -> None:
    parts.files.append("angle.c")
    parts.constants |= {
        "SAMPLE_WIDTH": stored.format.sample_width,
        "THRESHOLD": f"{stored.parameters.threshold}UL",
        "FILL_WORDS": int(stored.shift is None),
        "FEATURE_SHIFT": stored.feature_shift if model and model.frontend else stored.shift or 0,
    }
    parts.tables["CENTROIDS"] = "int16_t", stored.rom.ravel().tolist()
    parts.tables["CENTROID_GASES"] = "uint8_t", stored.centroid_classes.tolist()
    parts.facts |= {"scales": stored.scales.tolist(), "fills": stored.shift is None}


def add_learner(parts: Parts, stored: AdaptiveModel, model: Model | None) -> None:
    """With no `model` the code depends on the format alone, and its trained state is empty."""
    format, width = stored.format, name_bytes(model.classes if model else ())
    program = AdaptiveProgram(format, format.state_words)
    parts.files += ["learner.c", "teaching.c"]
    for prefix, members in {"OP": Op, "MODE": Mode, "IF": Condition, "SOURCE": Source}.items():
        parts.name(prefix, members)
    parts.name("REGISTER", Register)
    outputs = [name for name in stored.output._fields if name.upper() in Register.__members__]
    parts.constants |= {
        "SET_OUTPUTS(verdict, chosen, value)": "".join(
            f"\\\n    if (chosen & REGISTER_{name.upper()}) verdict.{name} = value; "
            for name in outputs
        ).rstrip(),
        "SAMPLE_WIDTH": SAMPLE_WIDTH,
        "PITCH": format.pitch,
        "THRESHOLD_SHIFT": format.threshold_shift,
        "FEATURE_SHIFT": 0,
        "HIGHEST_AMOUNT": HIGHEST_CODE if format.doses else 0,
        "FACTOR_BITS": arithmetic.FRAC_BITS,
        "LOG_BITS": arithmetic.LOG_FRAC_BITS,
        "LOG_BIAS": f"{LOG_BIAS}L",
        "DESIGN": f"{design(model) if model else 0}UL",
    }
    code = [(i.op.value << 2 | i.mode.value, i.operand & 0xFFFF) for i in program.code]
    parts.tables |= {
        "PROGRAM": ("uint16_t", [word for pair in code for word in pair]),
        "LOG_CORRECTIONS": ("uint8_t", arithmetic.LOG_CORRECTIONS.tolist()),
        "POWER_CORRECTIONS": ("uint8_t", arithmetic.POWER_CORRECTIONS.tolist()),
        "TRAINED": ("int16_t", _without_zeros(stored.words if model else [0])),
    }
    parts.facts |= {"scales": stored.scales.tolist() if model else [], "fills": False}
    parts.facts["learner"] = {
        "slots": format.slots,
        "name_bytes": width,
        "causes": {each.name: each.value for each in Cause},
        "unit": stored.unit if model else "",
        "amounts": format.doses and (CODES_AN_OCTAVE, UNIT_CODE, HIGHEST_CODE),
        "edition": HEADER.unpack_from(sealed(model, own=True))[2] if model else 0,
        "fields": _struct(format),
        "words": (HEADER.size + format.slots * width) // 2 + program.free + SPARE_WORDS,
    }


def _without_zeros(words: Sequence[int]) -> list[int]:
    """Each run of zeros becomes a zero and the number of further ones."""
    packed: list[int] = []
    for zero, group in groupby(words, key=lambda word: word == 0):
        run = list(group)
        packed += [0, len(run) - 1] if zero else run
    return packed


def _struct(format: AdaptiveFormat) -> list[tuple[str, tuple[int, ...], str]]:
    """The name, shape and meaning of each member, with the gaps between regions filled."""
    members: list[tuple[str, tuple[int, ...], str]] = []
    end = 0
    for name, region in format.regions.items():
        if region.start > end:
            members.append((f"before_{name}", (region.start - end,), ""))
        members.append((name, region.shape, format.fields[name].meaning))
        end = region.stop
    return members + (
        [("unused", (format.state_words - end,), "")] if end < format.state_words else []
    )


def add_front_end(parts: Parts, frontend: settings.FrontEnd, model: Model) -> None:
    """The FPGA has room for 16 sensors; here only the words that are in use are kept."""
    program = FrontEndProgram(frontend, steady_only=model.classifier.steady_only)
    sensors = len(frontend.sensors)
    spans: dict[Any, int] = {Mode.ADDRESS: 1, Mode.ITEM: sensors}
    used = sorted({i.operand + n for i in program.code for n in range(spans.get(i.mode, 0))})
    code = [
        i.op.value << 12
        | (i.mode is Mode.ITEM) << 11
        | (used.index(i.operand) if i.mode in spans else i.operand)
        for i in program.code
    ]
    flags = [flag for flag in assembler.Flag if flag.name not in ("DEAD", "STUCK", "SATURATED")]
    faults = [flag for flag in assembler.Flag if flag not in flags]
    updates = dict.fromkeys(flags, "value") | {
        flag: f"(front->{flag.name.lower()} & ~bit) | (value ? bit : 0)" for flag in faults
    }
    if frontend.continuous:  # `found` then follows the verdicts
        del updates[assembler.Flag.FOUND]
    parts.files.append("frontend.c")
    parts.name("FRONT", assembler.Op)
    parts.constants |= {
        "CONTINUOUS": int(frontend.continuous),
        "AIR_GASES": f"{air_mask(model.classes)}UL",
        "FRONT_BITS": settings.FRAC_BITS,
        "FRONT_WIDTH": settings.WORD_WIDTH + settings.FRAC_BITS,
        "SET_FLAGS(front, chosen, bit, value)": " ".join(
            f"\\\n    if (chosen & {1 << flag}) front->{flag.name.lower()} = {update};"
            for flag, update in updates.items()
        ),
    }
    parts.tables["FRONT_PROGRAM"] = "uint16_t", code
    parts.tables["FRONT_WORDS"] = "int16_t", [program.memory[n] >> settings.FRAC_BITS for n in used]
    parts.facts["front"] = {
        "sensors": [name or f"sensor{n}" for n, name in enumerate(frontend.sensors, start=1)],
        "zeros": frontend.zeros,
        "scales": frontend.scales,
        "microseconds": round(1e6 / frontend.frame_hz),
        "flags": [flag.name.lower() for flag in flags],
        "faults": [flag.name.lower() for flag in faults],
        "words": len(used),
        "continuous": frontend.continuous,
    }


METHODS: dict[str, Any] = {"angle": add_angle, "adaptive": add_learner}
