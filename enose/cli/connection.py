"""The options by which a command finds its board: a serial port, or a simulation."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from enose.model.errors import InputError, require_range
from enose.model.support.files import protect_inputs
from enose.model.support.progress import log

from .arguments import add_converter
from .output import printable

if TYPE_CHECKING:
    from enose.boards.keeping import Copies
    from enose.boards.link import Nose
    from enose.boards.messages import Event, Samples, Status
    from enose.hdl.device.config import DeviceConfig
    from enose.model.dataset import Recording
    from enose.model.modelfile import Model
    from enose.sim.playlist import Playlist
    from enose.sim.virtual import Sensors

_VIRTUAL_ADC = "mcp3208"
_VIRTUAL_OPTIONS = ("adc", "flash", "play", "channels")
_SPARE_FRAMES = 32  # a virtual board scans so fast that its last verdict comes scans later


@dataclass(frozen=True)
class Connection:
    """A board, what its sensors will read if it is virtual, and where copies of its model go."""

    nose: Nose
    playlist: Playlist | None = None
    sensors: Sensors | None = None
    copies: Copies | None = None
    saved: Callable[[], Model | None] | None = None

    def held(self) -> Model | None:
        """A learning board's model, if it has one, before anything has changed it.

        A virtual board has only just read that from its flash, which spares the transfer.
        """
        from enose.boards.keeping import held_by

        return self.saved() if self.saved else held_by(self.nose)

    def stream(self, seconds: float | None = None) -> Iterator[Samples | Event]:
        """The board's reports for `seconds`, and no further than a virtual board's playlist."""
        if seconds is not None:
            require_range("--seconds", seconds, 0.001, 1e9)
        if self.sensors and self.sensors.paused:
            next(r for r in self.nose.stream() if not getattr(r, "warming", True))
            self.sensors.resume()
            self.nose.line.reports.clear()
        if self.playlist is not None:
            board = self.nose.description
            frames = len(self.playlist.codes) + (_SPARE_FRAMES if board.method else 0)
            seconds = min(seconds or float("inf"), frames / board.rate_hz)
        return self.nose.stream(seconds)


def add_connection(
    parser: argparse.ArgumentParser, *, plays: bool = False, required: bool = True
) -> None:
    which = parser.add_mutually_exclusive_group(required=required)
    which.add_argument("--port", help="the board's serial port, such as /dev/ttyUSB1 or COM4")
    which.add_argument(
        "--virtual",
        nargs="?",
        const="",
        metavar="MODEL",
        help="simulate a board built from MODEL; with none, that of --flash, or a recorder",
    )
    group = parser.add_argument_group("the virtual board")
    add_converter(group)
    group.add_argument("--flash", metavar="FILE", help="keeps what it learns between commands")
    if plays:
        group.add_argument(
            "--play",
            nargs="+",
            metavar="RECORDING",
            help="files or folders for its sensors to read; default: the synthetic array",
        )
        group.add_argument("--channels", type=int, metavar="N", help="sensors, if it has no MODEL")
        group.add_argument("--seed", type=int, default=0, help="of the synthetic exposures")


def add_discard(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--discard", action="store_true", help="do not first keep what the board has learnt"
    )


@contextmanager
def connect(
    args: argparse.Namespace,
    *,
    model: Model | None = None,
    gases: Sequence[str] | None = None,
    changing: bool = False,
) -> Iterator[Connection]:
    """Open the board that `args` name.

    model: the one in a real board's ROM, if the user gave it.
    gases: what the synthetic array is exposed to; empty for one of each, and None for clean air.
    changing: a virtual board may write its flash file, and its sensors stay at their first
        reading until `Connection.stream`.
    """
    from enose.boards.keeping import Copies
    from enose.boards.link import Nose

    if args.virtual is None:
        for option in _VIRTUAL_OPTIONS:
            if getattr(args, option, None) is not None:
                raise InputError(f"--{option} is for a virtual board; leave it out with --port")
        with Nose(args.port, model=model) as nose:
            yield Connection(nose, copies=Copies.of_port(args.port, nose))
        return

    from enose.sim.flashfile import saved_model
    from enose.sim.virtual import VirtualBoard

    protect_inputs(args.flash, args.virtual)
    config, playlist = _virtual(args, gases)
    log.info("starting the virtual board")
    codes = playlist.codes if playlist else None
    board = VirtualBoard(config, codes=codes, flash=args.flash, read_only=not changing)
    sensors = board.sensors if config.adc else None
    if sensors:
        sensors.paused = config.frontend.warmup_frames if changing and config.frontend else 0
    with Nose(board, model=config.model) as nose:
        flash = Path(args.flash) if args.flash else None
        copies = Copies.of_flash(flash, config.model) if flash else None

        def saved() -> Model | None:
            return saved_model(flash) if flash and flash.exists() else config.model

        yield Connection(nose, playlist, sensors, copies, saved)


def _virtual(
    args: argparse.Namespace, gases: Sequence[str] | None
) -> tuple[DeviceConfig, Playlist | None]:
    from enose.hdl.device.config import DeviceConfig
    from enose.model.frontend.training import fit_frontend
    from enose.model.modelfile import Model
    from enose.model.synthetic.array import CLASSES, SENSORS
    from enose.sim.flashfile import factory_model
    from enose.sim.playlist import recorded_playlist, synthetic_playlist
    from enose.sim.virtual import virtual_config

    model = Model.load(args.virtual) if args.virtual else None
    if not model and args.flash and Path(args.flash).exists():
        model = factory_model(Path(args.flash))
    frontend, channels = model.frontend if model else None, getattr(args, "channels", None)
    recordings = _recordings(args, model)
    playlist, rate_hz = None, None
    if recordings and frontend:
        playlist = recorded_playlist(frontend, recordings)
    elif recordings and not model:
        try:
            fitted = fit_frontend(recordings)
        except InputError:  # they hold no exposure, so they are played as steady clips
            fitted = fit_frontend(recordings, continuous=True)
        fitted = fitted.changed(warmup_frames=1)
        playlist, rate_hz = recorded_playlist(fitted, recordings), fitted.rate_hz
        channels = len(fitted.sensors) if channels is None else channels
        playlist = playlist._replace(codes=playlist.codes[:, :channels])
    adc = args.adc or (_VIRTUAL_ADC if frontend or recordings or not model else None)
    channels = len(SENSORS) if channels is None and not model else channels
    config = DeviceConfig(model=model, adc=adc, channels=channels, rate_hz=rate_hz)
    if adc and not playlist and gases is not None:
        if config.continuous and gases:
            raise InputError("a continuous board learns the gas that is there; --play a clip of it")
        require_range("the seed", args.seed, 0, 2**32 - 1)
        gases = gases or [gas for gas in CLASSES if model and gas in model.classes] or [*CLASSES]
        log.info("its sensors are the synthetic array; --play gives it recordings")
        playlist = synthetic_playlist(
            gases,
            config.channel_count,
            warmup_frames=frontend.warmup_frames if frontend else 0,
            seed=args.seed,
        )
    return virtual_config(config), playlist


def _recordings(args: argparse.Namespace, model: Model | None) -> Sequence[Recording]:
    from enose.model.readers.options import Expected
    from enose.model.readers.sources import survey

    from .data import read_options

    if not getattr(args, "play", None):
        return ()
    options = replace(read_options(args), kind="raw")
    found = survey(*args.play, options=options, expected=Expected.of(model) if model else None)
    if not found.recordings:
        raise InputError(f"{args.play[0]} holds no raw recordings; give such to --play")
    return found.recordings


def warn_of(status: Status) -> None:
    for trouble in status.troubles:
        log.warning("warning: %s", trouble)


def checked_status(args: argparse.Namespace, nose: Nose) -> Status:
    """The status at the end of a command, with a warning of each trouble."""
    status = nose.status()
    if args.virtual is not None:
        status = replace(status, suspect=False)  # its sensors stand still once nothing plays
    warn_of(status)
    return status


def report_state(args: argparse.Namespace, nose: Nose, **more: object) -> None:
    """End a command that may have changed a learning board: say what it now holds."""
    from dataclasses import asdict

    from .output import print_json

    status = checked_status(args, nose)
    if status.save_waiting:
        log.warning(
            "warning: the flash has had its share of writes for now; the board will save within "
            "an hour, so keep it powered"
        )
    if args.virtual is not None and not args.flash:
        log.warning("a virtual board forgets all this unless --flash gives it a file")
    if args.json:
        return print_json({"classes": nose.classes} | more | asdict(status))
    print(f"Classes: {printable(', '.join(nose.classes))}")
    learning, saved = (
        "frozen" if status.frozen else "on",
        "not saved" if status.unsaved else "saved",
    )
    print(f"Learning is {learning}; the state is {saved}.")
