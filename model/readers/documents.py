"""JSON files, as a `Sheet`: Bosch's BME688 recordings, Edge Impulse's samples, and records."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import from_json

from ..errors import InputError
from ..support.progress import log
from .binary import column_sheet, loading
from .options import MAX_JSON_BYTES
from .sheet import EmptyError, Sheet, require_width

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_BOSCH_COLUMNS = ("sensor_index", "heater_profile_step_index", "resistance_gassensor")
_BOSCH_STEPS = 10
_SIGNS = re.compile(rb'"(?:payload|configHeader|configBody|rawDataBody)"')
_RECORDS = re.compile(rb"\W*\{[^{}]*\}\s*,?\s*\{")


def is_recording(path: Path, *, alone: bool) -> bool:
    """A JSON file is no model or settings. Records may be those too, unless they are `alone`."""
    with path.open("rb") as file:
        opening = file.read(4096)
    return bool(_SIGNS.search(opening) or (alone and _RECORDS.match(opening)))


def json_sheet(path: Path) -> Sheet:
    """The readings in any such kind of file."""
    if path.stat().st_size > MAX_JSON_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_JSON_BYTES >> 20} MiB; split it")
    with loading(path, "a recording in JSON, of Bosch, Edge Impulse or records", MAX_JSON_BYTES):
        text = path.read_bytes().decode("utf-8-sig")
        if not text.strip():
            raise EmptyError(f"{path} is empty; remove that file")
        if text.lstrip().startswith("["):
            return _records(path, from_json(text))
        if _RECORDS.match(text[:4096].encode()):
            return _records(path, [from_json(line) for line in text.split("\n") if line.strip()])
        # Bosch's board leaves its brackets open if the power is pulled.
        document = from_json(text, allow_partial='"rawDataBody"' in text)
        if "rawDataBody" in document:
            return _bosch(path, document)
        payload = document["payload"]
        names = [str(sensor["name"]) for sensor in payload["sensors"]]
        require_width(len(names), str(path))
        values = np.array(payload["values"], np.float64).reshape(len(payload["values"]), len(names))
        times = np.arange(len(values)) * float(payload["interval_ms"])
        return column_sheet(["time_ms", *names], [times, *values.T], str(path), "Edge Impulse")


def _records(path: Path, records: list[dict[str, Any]]) -> Sheet:
    names = list(dict.fromkeys(name for record in records for name in record))
    require_width(len(names), str(path))
    cells = (
        (np.nan if (cell := record.get(name)) is None else cell for record in records)
        for name in names
    )
    return column_sheet(names, [np.fromiter(each, object) for each in cells], str(path), "JSON")


def _bosch(path: Path, document: dict[str, Any]) -> Sheet:
    keys = [column["key"] for column in document["rawDataBody"]["dataColumns"]]
    rows = [row for row in document["rawDataBody"].get("dataBlock", ()) if len(row) == len(keys)]
    if len({row[keys.index("heater_profile_step_index")] for row in rows}) < _BOSCH_STEPS:
        raise EmptyError(f"{path} holds no whole scan; remove that file")
    table = dict(zip(keys, np.array(rows, np.float64).T, strict=True))
    table["resistance_gassensor"][table.get("error_code", 0) != 0] = np.nan
    chips = document.get("configBody", {}).get("sensorConfigurations", [])
    if len({chip.get("heaterProfile") for chip in chips}) > 1:
        log.warning("%s: the chips have different heater profiles, so their scans differ", path)
    names, columns = list(_BOSCH_COLUMNS), [table[key] for key in _BOSCH_COLUMNS]
    # The buttons tag several specimens in one file; a single one is named by its file or folder.
    tags = table.get("label_tag", np.zeros(0)).astype(np.int64).tolist()
    if len(set(tags) - {0}) > 1:
        notes = path.with_suffix(".bmelabelinfo")
        known = from_json(notes.read_bytes())["labelInformation"] if notes.exists() else []
        said = {each["labelTag"]: each["labelName"] for each in known} | {0: ""}
        names.append("label")
        columns.append(np.array([said.get(tag, str(tag)) for tag in tags]))
    return column_sheet(names, columns, str(path), "Bosch BME688")
