"""Every command of the tutorial, in order: on the virtual board, and on a pseudo-terminal."""

import re
import shlex
from pathlib import Path

import pytest
from serial_device import Device

from enose.cli.main import make_parser
from enose.model.modelfile import Model
from enose.sim.playlist import synthetic_playlist

TEXT = (Path(__file__).parents[2] / "docs/use/tutorial.md").read_text(encoding="utf-8")
ARDUINO, FPGA = TEXT.split("## With an FPGA")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("enose.bench.doctor.check_computer", list)  # tests/bench has that


def commands(text):
    return re.findall(r"^enose ((\w+).*)", text, re.MULTILINE)


def verdicts(printed):
    """The nearest gas of each; none may be named as another."""
    found = re.findall(r" s  ([\w+]+), [\d.]+ degrees(?: from ([\w+]+))?", printed)
    assert sum(gas == "unknown" for gas, _ in found) < len(found) / 2
    return [nearest or gas for gas, nearest in found]


def test_the_path_for_an_arduino(enose):
    for line, verb in commands(ARDUINO):
        words = shlex.split(line)
        gases = [words[words.index("--gas") + 1]] * 6 if verb == "record" else ["CO", "ethanol"]
        counts = synthetic_playlist(gases, 4).codes[: 20 if verb == "doctor" else None] >> 5
        script = ["MQ2,MQ3,MQ7,MQ135", *(",".join(map(str, row)) for row in counts)]
        # The lines come at once, so their rate is told; and the cable is pulled in place of Ctrl-C.
        words += {"record": ["--rate", 1], "doctor": ["--seconds", 1]}.get(verb, [])
        with Device(script, baud=9600, stays=verb == "doctor") as device:
            done = enose(*(device.port if word == "/dev/ttyACM0" else word for word in words))
        assert done.status == 0 or "still plugged in" in done.err, (line, done.out, done.err)
        assert "warning" not in done.err
    assert verdicts(done.out) == ["CO", "ethanol"] and Model.load("arduino.json").holds_learning


@pytest.mark.parametrize("whole", [False, pytest.param(True, marks=pytest.mark.long)])
def test_the_path_for_an_fpga(enose, whole):
    """The short one builds only the recorder; tests/boards builds a larger learner than this."""
    changes = re.findall(r"^\| (`.*`) \| `(.*)` \| (?:nothing|`(.*)`) \|", FPGA, re.MULTILINE)
    printed = []
    for line, verb in commands(FPGA):
        for verbs, old, new in changes:
            line = line.replace(old, new) if f"`{verb}`" in verbs else line
        assert "--port" not in line and "--program" not in line
        if line.startswith("build nose.json") and not whole:
            assert make_parser().parse_args(shlex.split(line)).output == "build"
            printed.append("")
            continue
        done = enose(*shlex.split(line))
        assert done.status == 0 and "warning" not in done.err, (line, done.out, done.err)
        printed.append(done.out)
    _, doctor, *_, evaluate, _, monitor, taught, dumped, factory, loaded = printed
    assert len(re.findall(r"(?m)^ok +ch\d: ", doctor)) == 4 and "18 exposures" in evaluate
    assert Path("build/enose.bin").exists() == whole and Path("recorder/enose.bin").exists()
    assert Model.load("nose.json").classifier.learns
    assert verdicts(monitor) == ["CO", "CH4", "ethanol"]
    assert "Taught 2 exposures" in taught and "the state is saved" in loaded
    assert ["CO+CH4" in out for out in (taught, dumped, factory, loaded)] == [1, 1, 0, 1]
