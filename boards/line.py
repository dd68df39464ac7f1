"""Commands and replies over a serial line that may lose or garble any byte."""

from collections import deque
from collections.abc import Sequence
from math import ceil
from random import getrandbits
from typing import Any, NamedTuple

from enose.hdl.device.wire import BAUD, BAUDS, HEADER, STATUS, Op, decode, encode, fields
from enose.model.errors import CheckError, InputError

from .ports import Port as Port
from .ports import open_port

TICK_SECONDS = 0.002
PATIENCE_SECONDS = 0.1  # the longest command and its reply take about 25 ms at `BAUD`
_SLOW_PATIENCE = 3  # times as long at the slower rate
ATTEMPTS = 10
_BUSY_SECONDS, _POLL_SECONDS = 30, 0.02  # a save takes at most 3 s; a dead flash, 4 s a step
_READ_BYTES = 4096  # more than a tick brings, so a read lasts a whole tick
_LONGEST_LINE = 1 << 16
_MOST_REPORTS = 100_000


class NoBoardError(CheckError):
    """Nothing on the port answers as a board does."""


class Reply(NamedTuple):
    """The fields of the status word, and the words after it."""

    status: dict[str, int]
    body: list[int]


class Line:
    """One command at a time, asked again until it is answered.

    Time is counted in reads of `TICK_SECONDS` each and never by the wall clock. A simulated port
    may therefore be as slow as it likes, and so may the caller.

    seconds: the time spent in reading so far.
    reports: the SAMPLES and EVENT frames that have come and have not been taken.
    reports_at_reply: how many of them there were when the last reply came.
    damaged, retries: counts of lines that were no frames, and of commands sent again.
    """

    def __init__(self, port: str | Port, patience: float = PATIENCE_SECONDS) -> None:
        self.port: Any = open_port(port) if isinstance(port, str) else port
        self.port.timeout, self.patience = TICK_SECONDS, patience
        self._bauds = BAUDS if isinstance(port, str) else ()
        self.reports: deque[list[int]] = deque(maxlen=_MOST_REPORTS)
        self.seconds, self.damaged, self.retries = 0.0, 0, 0
        self.reports_at_reply = 0
        self._rest, self._tag = b"", getrandbits(HEADER["tag"].width)
        self._greeting: int | None = None  # the header before whose reply all reports are stale

    def greet(self) -> list[int]:
        """The board's description. A port that was given by name is tried at each of `BAUDS`.

        A USB bridge may hold frames from long ago, replies among them, whatever the host tells it.
        So the question has a random mark, and all reports that precede its answer are dropped.
        A port that is `fresh` has had no time to collect any.
        """
        header = self._header(Op.DESCRIBE, getrandbits(HEADER["argument"].width))
        self._greeting = None if getattr(self.port, "fresh", False) else header
        try:
            body = self._exchange(header, (), self._bauds).body
        except CheckError as error:
            raise error if self.reports else NoBoardError(str(error)) from None
        self.damaged = 0
        return body

    def listen(self) -> list[list[int]]:
        """Read for one tick. Reports are queued, and replies are returned."""
        try:
            *lines, rest = (self._rest + self.port.read(_READ_BYTES)).split(b"\n")
        except OSError as error:
            raise _unplugged(error) from None
        self._rest = rest[-_LONGEST_LINE:]
        self.seconds += TICK_SECONDS
        replies = []
        for line in filter(None, lines):
            words = decode(line)
            if words is None or len(words) < 2:
                self.damaged += 1
            elif fields(HEADER, words[0])["op"] in (Op.SAMPLES, Op.EVENT):
                self.reports.append(words)
            else:
                replies.append(words)
                if words[0] == self._greeting:
                    self.reports.clear()
                    self._greeting = None
                self.reports_at_reply = len(self.reports)
        return replies

    def ask(self, op: Op, argument: int = 0, body: Sequence[int] = ()) -> Reply:
        """The reply to a command, once the device is not busy with its flash."""
        deadline = self.seconds + _BUSY_SECONDS
        while (reply := self._exchange(self._header(op, argument), body)).status["busy"]:
            if self.seconds > deadline:
                raise CheckError("the board stays busy with its flash; switch it off and on")
            for _ in range(ceil(_POLL_SECONDS / TICK_SECONDS)):
                self.listen()
        return reply

    def order(self, op: Op, argument: int = 0, body: Sequence[int] = ()) -> Reply:
        """`ask`, raising if the device refuses."""
        reply = self.ask(op, argument, body)
        if not reply.status["refused"]:
            return reply
        if op in (Op.HOLD, Op.WRITE, Op.RESUME) or (op == Op.READ and not reply.status["no_model"]):
            raise CheckError(
                "the transfer paused for too long, and the board gave it up; repeat it"
            )
        if reply.status["no_model"]:
            raise InputError("the board's flash holds no model; use `enose load`")
        raise CheckError(f"the board refused {op.name}; was it reprogrammed or frozen meanwhile?")

    def _header(self, op: Op, argument: int) -> int:
        self._tag = (self._tag + 1) % (1 << HEADER["tag"].width)
        return int(HEADER.const({"op": int(op), "tag": self._tag, "argument": argument}).as_bits())

    def _exchange(self, header: int, body: Sequence[int], bauds: Sequence[int] = ()) -> Reply:
        # A retry keeps its tag, by which the device knows not to do the same thing twice.
        frame, op = encode([header, *body]), Op(fields(HEADER, header)["op"])
        for attempt in range(ATTEMPTS):
            self.retries += attempt > 0
            try:
                if bauds:
                    self.port.baudrate = bauds[attempt % len(bauds)]
                self.port.write(frame)
            except OSError as error:
                raise _unplugged(error) from None
            slow = getattr(self.port, "baudrate", BAUD) < BAUD
            patience = self.patience * (_SLOW_PATIENCE if slow else 1)
            for _ in range(ceil(patience / TICK_SECONDS)):
                for words in self.listen():
                    if words[0] == header:
                        return Reply(fields(STATUS, words[1]), words[2:])
        if self.damaged:
            raise CheckError(
                f"no reply to {op.name} came through whole, and {self.damaged} lines were garbled; "
                f"check the cable, and that this port is the board's and can run at {BAUD:,} baud; "
                f"if it cannot, build with --baud {BAUDS[-1]}"
            )
        raise CheckError(
            f"the board does not answer {op.name}; check that it is programmed and that this is "
            "its port (the second one, where a board shows two)"
        )


def _unplugged(error: OSError) -> CheckError:
    return CheckError(f"the serial port failed ({error}); is the board still plugged in?")
