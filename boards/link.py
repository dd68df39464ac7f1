"""The host's side of a board, for scripts and for the command line."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from enose.hdl.device import image
from enose.hdl.device.config import fingerprint
from enose.hdl.device.wire import ARMING, HEADER, STATUS, VERSION, Op, fields
from enose.model.adaptive.concentration import amounts
from enose.model.dataset import Dataset, label_key
from enose.model.errors import CheckError, InputError
from enose.model.lessons.names import require_name
from enose.model.lessons.screening import learn_elsewhere, screen
from enose.model.modelfile import Model
from enose.model.support.progress import track
from enose.model.verdicts import UNKNOWN, Verdicts

from .line import PATIENCE_SECONDS, Line, Reply
from .messages import UPGRADE, Description, Event, Samples, Scans, Status
from .ports import Port
from .state import BoardState

_MISSED_SCANS = 3  # after which a board counts as silent
_SILENT_PATIENCES = 20
_ATTEND_SECONDS = 1  # between two signs of life to a board that is armed and attended


class Nose:
    """One board, on a serial port's name or on any object that acts as a pyserial port.

        with Nose("/dev/ttyUSB1") as nose:
            for report in nose.stream():
                print(report)

    Commands are checked, and repeated until they are answered. A wrong request raises
    `InputError`, and a board that fails to answer or to save raises `CheckError`.

    model:    the one in the board's ROM, which `classify` needs. A learning board holds its own,
              and one that reads data in the same way only spares it a `dump`.
    patience: seconds to wait for a reply before asking again.
    """

    def __init__(
        self, port: str | Port, *, model: Model | None = None, patience: float = PATIENCE_SECONDS
    ) -> None:
        self.line = Line(port, patience)
        try:
            self.description = board = Description.of(self.line.greet())
            if model and board.fingerprint not in (None, fingerprint(model)):
                raise InputError("the board was built from another model; give that one")
        except BaseException:
            self.close()
            raise
        self._model = model
        self._scans = Scans(board)
        self._attending, self._attended_at = False, 0.0

    def close(self) -> None:
        self.line.port.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def describe(self) -> Description:
        """What the board was built as."""
        return Description.of(self.line.ask(Op.DESCRIBE).body)

    @cached_property
    def state(self) -> BoardState:
        self.require_learning()
        return BoardState(self.line.order, self.description.layout)

    def status(self) -> Status:
        return self._status(self.line.order(Op.STATUS).status)

    @property
    def model(self) -> Model:
        """A model that reads data as the board's does. `dump` gives what it has learnt since."""
        self._require_classifier()
        model = self._model
        if self.description.learns:
            notes = self.state.notes
            if model is None or notes.renamed(model.classes) != image.Notes.about(model):
                model = self.dump()
        elif model is None:
            raise InputError("to send data to this board, give --model with the model in it")
        return model

    @property
    def classes(self) -> tuple[str, ...]:
        """The gases that the board knows now."""
        if not self.description.learns:
            return self.description.classes
        reply = self.line.order(Op.STATUS)
        return () if reply.status["no_model"] else self.state.notes.names(reply.body[0])

    @property
    def sensors(self) -> tuple[str, ...]:
        """A name for each channel."""
        names = self.description.sensors
        if self.description.learns:
            with suppress(InputError):
                names = self.state.notes.sensors
        names = names or ("",) * self.description.channels
        return tuple(name or f"ch{number}" for number, name in enumerate(names))

    def stream(self, seconds: float | None = None) -> Iterator[Samples | Event]:
        """Each scan of the sensors and each verdict since the port was opened, in order.

        `seconds` are counted in scans. Other methods may be called between two reports.
        """
        if not self.description.adc:
            raise InputError("this board has no converter; give it DATA, or build it with --adc")
        return self._stream(seconds)

    def _stream(self, seconds: float | None) -> Iterator[Samples | Event]:
        line, period = self.line, 1 / self.description.rate_hz
        start = None
        while True:
            deadline = line.seconds + _MISSED_SCANS * period + _SILENT_PATIENCES * line.patience
            while not line.reports:
                line.listen()
                self._attend()
                if line.seconds > deadline:
                    raise CheckError("the board has stopped sending samples; check its cable")
            header, *words = line.reports.popleft()
            if fields(HEADER, header)["op"] == Op.EVENT:
                label = fields(HEADER, header)["argument"]
                yield self._event(self._scans.time_s, fields(STATUS, words[0]), words[1:], label)
            elif scan := self._scans.decode(header, words):
                start = scan.frame if start is None else start
                yield scan
                if seconds is not None and (scan.frame + 1 - start) * period >= seconds - 1e-9:
                    return

    def _attend(self) -> None:
        if self._attending and self.line.seconds > self._attended_at + _ATTEND_SECONDS:
            self._attending = bool(self.line.order(Op.STATUS).status["armed"])
            self._attended_at = self.line.seconds

    def classify(self, data: Dataset) -> Verdicts:
        """The board's verdict on each row, as `Model.classify` gives them. Nothing is learnt."""
        verdicts = self.description.verdicts([reply.body for reply in self._send(data)])
        return replace(verdicts, classes=self.classes)

    def events(self, data: Dataset) -> Iterator[Event]:
        """`classify`, a row at a time and with names."""
        return (self._event(None, *reply) for reply in self._send(data))

    def learn(self, data: Dataset, *, new: Collection[str] = (), anyway: bool = False) -> Verdicts:
        """As `Model.learn`, on the board: a new label adds a gas, and a bad lesson is held back.

        `save` makes it last.
        """
        self._require_thawed()
        model = self.dump()
        held = screen(model, data, new, anyway) != ""
        return learn_elsewhere(model, data, held, lambda rows: (self.learn_all(rows), model))[0]

    def learn_all(self, data: Dataset) -> Verdicts:
        """`learn` with no screening."""
        self._require_thawed()
        model = self.model
        # These two refuse bad data before anything changes.
        model.encode(data)
        model.on_chip.amounts(data)
        classes = self._name(data.labels.tolist())
        self.state.write_names()
        labels = (data.targets(classes) + 1).tolist()
        bodies = [reply.body for reply in self._send(data, labels)]
        return replace(self.description.verdicts(bodies, health=True), classes=classes)

    def arm(
        self,
        gas: str | None,
        concentration: float | None = None,
        *,
        attended: bool = False,
        anyway: bool = False,
    ) -> None:
        """Teach the next exposure that begins as `gas`, which may be new. None takes it back.

        It lapses after a quarter of an hour. If `attended`, it lasts for as long as `stream` is
        read and no longer, the button cannot change it, and only `save` makes the lesson last.
        An exposure is not taught while a sensor is dead or stuck, unless `anyway`.
        """
        self.require_learning()
        label = 0
        if gas is not None:
            self._require_thawed()
            require_name(gas)
            if concentration is not None and not self.description.shape["doses"]:
                raise InputError("the board's model was not trained with concentrations")
            self._give_amount(int(amounts(np.array(concentration or 0.0))))
            label = 1 + [*map(label_key, self._name([gas]))].index(label_key(gas))
            if not attended:
                self.state.write_names()
        request = {"label": label, "attended": int(attended), "anyway": int(anyway)}
        self.line.order(Op.ARM, ARMING.const(request).as_bits())
        self._attending = attended
        if gas is None:
            self._name([])
            self.state.write_names()

    def freeze(self, frozen: bool = True) -> None:
        """Stop all learning, or let it go on. `save` makes it last."""
        self.require_learning()
        self.line.order(Op.FREEZE, frozen)

    def factory(self) -> None:
        """Return to the model that the board was built with, and save that."""
        self.require_learning()
        self.state.forget()
        self.line.order(Op.FACTORY)
        if self.status().no_model:
            raise CheckError("the factory model in flash is damaged; program the board again")
        self.save()

    def save(self) -> bool:
        """Save the state in flash. False means that the board will do so within an hour."""
        self.require_learning()
        self.state.write_names()
        self.line.order(Op.SAVE)
        status = self.status()
        if status.save_failed and not status.save_waiting:
            raise CheckError("the state did not read back; the flash is protected or worn out")
        return not status.save_waiting

    def dump(self) -> Model:
        """The whole state, as an ordinary model."""
        self.require_learning()
        self.state.write_names()
        self._model = image.model_of(self.state.read(), self.state.layout)
        return self._model

    def load(self, model: Model, *, frozen: bool | None = None) -> None:
        """Replace the state with `model`, which must have the board's shape, and save it."""
        self.require_learning()
        self.description.require_fit(model)
        words = image.state_image(model)
        self.state.forget()
        self.state.write(0, words)
        self._model = model
        if frozen is not None:
            self.freeze(frozen)
        self.save()

    def require_learning(self) -> None:
        self._require_classifier()
        if not self.description.learns:
            raise InputError(
                "this board's model is fixed in ROM; build it from a model trained with "
                "--method adaptive"
            )

    def _require_classifier(self) -> None:
        if not self.description.method:
            raise InputError("this board only records; build it from a MODEL")

    def _require_thawed(self) -> None:
        self.require_learning()
        if self.description.protocol != VERSION:
            raise InputError(f"the board was built by an older enose; {UPGRADE}")
        if self.status().frozen:
            raise InputError("learning is frozen; use `enose teach --unfreeze`")

    def _send(self, data: Dataset, labels: Sequence[int] | None = None) -> Iterator[Reply]:
        model = self.model
        vectors = self.description.vectors(model.encode(data))
        doses = model.on_chip.amounts(data) if labels else None
        for row, words in enumerate(track(vectors, "sending", len(vectors))):
            op, label = (Op.LEARN, labels[row]) if labels else (Op.CLASSIFY, 0)
            if label:
                self._give_amount(0 if doses is None else int(doses[row]))
            yield self.line.order(op, label, words)

    def _give_amount(self, code: int) -> None:
        if self.description.shape["doses"]:
            self.line.order(Op.AMOUNT_LOW, code & 0xFF)
            self.line.order(Op.AMOUNT_HIGH, code >> 8)

    def _names(self, count: int) -> tuple[str, ...]:
        if not self.description.learns:
            return self.description.classes
        return self.state.notes.names(count)

    def _status(self, word: dict[str, int]) -> Status:
        return Status.of(word, self._names(word["armed"])[-1] if word["armed"] else None)

    def _event(
        self, time_s: float | None, status: dict[str, int], body: list[int], label: int = 0
    ) -> Event:
        verdicts = self.description.verdicts([body], health=True)
        steady = body[-1] if self.description.continuous else 0
        names = self._names(max(int(verdicts.nearest[0]) + 1, label, steady))
        shown = (UNKNOWN, *names)[steady] if self.description.continuous else None
        taught = names[label - 1] if label else None
        verdicts = replace(verdicts, classes=names)
        return Event.of(verdicts, time_s, shown, taught, self._status(status))

    def _name(self, labels: Sequence[str]) -> tuple[str, ...]:
        return self.state.add_names(self.classes, labels, self.description.shape["slots"])
