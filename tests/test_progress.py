"""Progress, on a clock that the tests move."""

import io
import subprocess
import time
from contextlib import redirect_stderr, redirect_stdout

import pytest

from enose.hdl.toolchain.pace import Pace, run_program
from enose.model.support import progress
from enose.model.support.progress import Display, log, showing, track, watching, working


class Terminal(io.StringIO):
    def isatty(self):
        return True


def wait_for(stream):
    for _ in range(1000):
        time.sleep(0 if stream.getvalue() else 0.01)


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(progress, "_jobs", [])
    monkeypatch.setattr(progress, "monotonic", lambda: now[0])
    return (now := [0.0])


def test_a_log_gets_the_time_left_now_and_then(clock):
    display = Display(stream := io.StringIO())
    for _ in track(range(100), "fitting", 100):
        clock[0] += 1.5
        display.tick(clock[0])
    lines = stream.getvalue().splitlines()
    assert lines[0] == "fitting: 1%, about 2 min left"  # at 3 s, and nothing at 1.5 s
    assert lines[-2:] == ["fitting: 92%, about 10 s left", "fitting: 99%, about 1 s left"]
    assert len(lines) == 15 and not progress._jobs


def test_a_terminal_gets_one_line_that_messages_clear(clock, monkeypatch):
    display = Display(stream := Terminal())
    monkeypatch.setattr(log, "handlers", [display])
    with working("a\x1b"), working("b"), working("c"):
        clock[0] = 3
        display.tick(3)
        log.warning("mind")
        with watching():
            display.tick(9)
    display.tick(4)
    line = "a\\x1b: 3 s so far; c: 3 s so far"
    assert stream.getvalue() == f"{line}\r{' ' * len(line)}\rmind\n"


def test_a_terminal_shows_any_silence_until_a_result_comes(clock):
    with redirect_stdout(stream := Terminal()), redirect_stderr(stream), showing():
        clock[0] = 3
        wait_for(stream)
        print("result")
    assert stream.getvalue().endswith(f"working: 3 s so far\r{' ' * 19}\rresult\n")


def test_a_tool_that_says_nothing_is_shown_all_the_same(clock):
    with redirect_stderr(stream := io.StringIO()), showing(), working("routing"):
        clock[0] = 5
        wait_for(stream)
    assert stream.getvalue() == "routing: 5 s so far\n"


def test_a_program_is_expected_to_take_as_it_last_did_on_this_computer(
    clock, tmp_path, monkeypatch
):
    monkeypatch.setenv("ENOSE_CACHE", str(tmp_path / "cache"))
    (folder := tmp_path / "work").mkdir()

    def shown(command, megabytes, seconds, status=0):
        """After 3 s and at its end."""

        def program(*_, **__):
            began, clock[0] = clock[0], clock[0] + seconds
            texts.extend(progress._jobs[0].text(now) for now in (began + 3, clock[0]))
            return subprocess.CompletedProcess(command, status)

        texts = []
        monkeypatch.setattr(subprocess, "run", program)
        (folder / "design").write_bytes(bytes(megabytes * 10**6))
        run_program([command], folder, "x", Pace(2, 8))
        return texts

    assert shown("route", 1, 30) == ["x: about 7 s left", "x: 30 s so far, longer than expected"]
    assert shown("route", 1, 4, status=1) == ["x: about 27 s left", "x: about 26 s left"]
    assert shown("route", 4, 17)[0] == "x: about 99 s left"  # three times the usual 34 s
    assert shown("route", 3, 13)[0] == "x: about 10 s left"  # half of 26 s, as for the nearest size
    assert shown("pack", 1, 5)[0] == "x: about 7 s left"
    for path in (tmp_path / "cache/pace").iterdir():
        path.write_bytes(b"\xff")
    assert shown("route", 1, 5)[0] == "x: about 7 s left"
