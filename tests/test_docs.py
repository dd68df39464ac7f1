"""The examples in the README and the docs run, and their links lead somewhere."""

import re
import runpy
import shlex
import shutil
from pathlib import Path
from pkgutil import resolve_name
from unittest.mock import create_autospec

import numpy as np
import pytest
from device_cases import hurried

from enose.boards import build, link
from enose.cli.main import COMMANDS, make_parser
from enose.model.modelfile import Model
from enose.model.readers.sources import MADE_SETS, read
from enose.model.synthetic_raw import RawArray
from enose.model.training import train
from enose.sim.virtual import VirtualBoard

pytestmark = pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
SOURCES = ("model", "hdl", "sim", "boards", "enose", "benchmarks")
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
SHELLS = ("sh", "bash", "shell", "console")
COMMAND = re.compile(r"(?:^|&& )(?:\$ )?(?:\w+=\S+ )*(?:\S*/)?enose (.*?)(?= &&| \|| >|$)")
# The others run only with the option that makes them short.
QUICK = ("inspect", "train", "classify", "evaluate", "simulate", "export")
SHORTENED = {"drift": "--no-peers", "sweep": "--no-synthesis", "report": "--no-synthesis"}
QUICKER = {"evaluate": ["--no-peers"]}
SCANS = 20  # of however many an example waits for
SENSORS, GASES = ("MQ2", "MQ3", "MQ7", "MQ135", "MQ9"), ("CO", "CH4", "ethanol")
# What the manual of any release has imported, under `enose`.
PROMISED = """
    boards.board:find_board boards.build:build boards.link:Nose boards.messages:Event
    boards.program:program cli.plots.drift:protocol_figure cli.plots.style:save
    hdl.classifier:classifier_for hdl.device.config:DeviceConfig hdl.export:to_verilog
    model.angle.estimator:AngleClassifier model.comparison:compare_over_batches
    model.dataset:Dataset model.errors:CheckError model.errors:InputError
    model.frontend.exposures:exposures model.frontend.exposures:find_exposures
    model.frontend.training:fit_frontend model.lda.spectrum:median_spectrum
    model.lda.stability:stability model.modelfile:Model model.options:TrainingOptions
    model.protocol:Learning model.protocol:Setting model.protocol:run_protocol
    model.readers.options:Expected model.readers.options:ReadOptions model.readers.sources:read
    model.readers.sources:survey model.scoring:cross_validate
    model.synthetic_raw:synthetic_recordings model.training:train sim.compare:RunOptions
    sim.compare:compare sim.compare:run_hardware sim.virtual:VirtualBoard
"""

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def text_of(path):
    return path.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def user_files(tmp_path_factory):
    """Synthetic recordings and a model, under the names that the examples use."""
    folder, rng = tmp_path_factory.mktemp("user"), np.random.default_rng(0)
    (folder / "recordings").mkdir()
    logs = {f"recordings/{gas}{n}.csv": ([gas] * 2, 4) for gas in GASES for n in (1, 2)}
    logs |= {"today.csv": (GASES, 4), "monday.csv": (GASES * 3, 5)}
    for name, (gases, sensors) in logs.items():
        log = RawArray.make().log(rng, gases)
        rows = zip(log.samples[:, :sensors].tolist(), log.labels, strict=True)
        lines = [("time_s", *SENSORS[:sensors], "label")]
        lines += [(second, *row, label) for second, (row, label) in enumerate(rows)]
        (folder / name).write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    train(read(folder / "recordings")).save(folder / "nose.json")
    return folder


@pytest.fixture
def desk(user_files, tmp_path, monkeypatch):
    """A working folder with those files, a virtual board on every port, and no real build."""
    monkeypatch.chdir(shutil.copytree(user_files, tmp_path / "desk"))
    config = hurried(Model.load("nose.json"))
    monkeypatch.setattr("enose.boards.line.open_port", lambda name: VirtualBoard(config))
    stream = link.Nose.stream
    monkeypatch.setattr(link.Nose, "stream", lambda nose, seconds=None: stream(nose, SCANS))
    monkeypatch.setattr(build, "build", create_autospec(build.build))


def commands(block):
    for line in block.replace("\\\n", " ").splitlines():
        for found in COMMAND.findall(line.strip()):
            yield shlex.split(found, comments=True)


def can_run(words):
    """Parses the line, and so fails on a wrong one."""
    try:
        args = make_parser().parse_args(words)
    except SystemExit as stop:
        assert stop.code == 0, f"enose {shlex.join(words)}"
        return False
    if words[0] not in QUICK and SHORTENED.get(words[0]) not in words:
        return False
    inputs = [*getattr(args, "data", ()), getattr(args, "model", ".")]
    return all(name in MADE_SETS or Path(name).exists() for name in inputs)


@each_page
def test_the_examples_run(page, desk, enose):
    text, names = text_of(page), {}
    for fence in FENCE.finditer(text):
        indent, language, block = fence.groups()
        block = re.sub(rf"(?m)^{indent}", "", block)
        if language == "python":
            above = "\n" * text.count("\n", 0, fence.start(3))
            exec(compile(above + block, page, "exec"), names)
        elif language in SHELLS:
            # Every line is parsed. The reference's are not run, as other pages have their like.
            runnable = list(filter(can_run, commands(block)))
            for words in [] if page.parent.name == "reference" else runnable:
                done = enose(*words, *QUICKER.get(words[0], ()))
                assert done.status == int("--plant-fault" in words), (words, done.err)


def test_what_a_released_manual_imported_is_still_there():
    assert all(callable(resolve_name(f"enose.{name}")) for name in PROMISED.split())


def test_a_wrong_line_is_caught():
    block = "$ A=1 .venv/bin/enose demo \\\n  -o x  # note\ncd y && enose train --wrong | head"
    right, wrong = commands(block)
    assert right == ["demo", "-o", "x"] and not can_run(right)
    with pytest.raises(AssertionError, match="--wrong"):
        can_run(wrong)


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", text_of(page)))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """The file and the anchor of each link within the project."""
    for target in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", FENCE.sub("", text_of(page))):
        name, _, anchor = target.partition("#")
        yield page.parent / name if name else page, anchor


@each_page
def test_links_resolve(page):
    text = FENCE.sub("", text_of(page))
    broken = [
        f"{path.name}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    folders = "|".join((*SOURCES, "tests", "docs"))
    files = re.findall(rf"\b(?:{folders})/[\w/]+\.(?:py|md)\b", text)
    assert not broken + [name for name in files if not (ROOT / name).exists()]


def test_the_pages_that_the_source_names_exist():
    files = (
        path
        for name in SOURCES
        for end in ("py", "html", "jinja", "c")
        for path in (ROOT / name).rglob(f"*.{end}")
    )
    named = {name for path in files for name in re.findall(r"docs/[\w/-]+\.md", text_of(path))}
    assert named and not [name for name in sorted(named) if not (ROOT / name).exists()]


def test_the_reference_is_current():
    pages = runpy.run_path(ROOT / "docs/reference/generate.py")["pages"]()
    stale = [path.name for path, text in pages.items() if text_of(path) != text]
    assert not stale, "run: python docs/reference/generate.py"
    manual = text_of(ROOT / "docs/reference/commands.md")
    assert not [name for name in COMMANDS if f"\nenose {name} " not in manual]


def test_every_page_and_picture_is_linked_to():
    linked = {path.resolve() for page in PAGES for path, _ in links(page) if path != page}
    pictures = (path for end in ("png", "svg") for path in (ROOT / "docs").rglob(f"*.{end}"))
    assert not [path for path in (*PAGES[1:], *pictures) if path.resolve() not in linked]
