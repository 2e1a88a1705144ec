"""Whole programs after `--`, and what a check leaves behind."""

import os
import pty
import re
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

BOT = str(Path(__file__).parent / "bot.py")
HOLD_BACK = "held.append(answer); del answer"


def bot(fault="", question="win", *flags):
    return (*flags, "--question", question, "--", sys.executable, "-B", BOT, question, fault)


@pytest.mark.parametrize(
    ("question", "habit", "cases"),
    [
        ("reply", "print('thinking', file=sys.stderr)", 64_279),
        ("open", "answer = f' {answer or \"null\"} \\r\\n'", 11_917),
    ],
)
def test_any_right_answer_passes_however_it_is_written(checker, question, habit, cases):
    assert checker.verdict(*bot(habit, question)) == {"passed": True, "cases": cases}


@pytest.mark.parametrize(
    ("question", "fault", "n", "why"),
    [
        ("reply", "answer = x", 1, "There is no free node 1."),
        ("reply", "if n == 2: answer = 3 - x", 2, "Claiming 2 draws, 1 to 1."),
        ("reply", "answer = None", 3, "The answer is 1: the best reply, 1, takes the largest"),
        ("open", "answer = answer or 1", 2, "Claiming 1 draws, 1 to 1."),
        ("open", "if n > 4: answer = root[0]", 5, "the best opening, 2, gives up its largest"),
    ],
)
def test_a_wrong_node_is_explained(checker, question, fault, n, why):
    status, out, _ = checker.run(*bot(fault, question))
    assert (status, out.splitlines()[3]) == (1, str(n))
    assert why in out


def test_shrinking_goes_below_the_first_case_that_failed(checker):
    # Of the larger cases, few have the last value on the root and the first on x.
    fault = "if n > 20 and (root[0], x) == (n, 1): answer = not answer"
    assert checker.verdict(*bot(fault))["case"]["n"] == 21


@pytest.mark.parametrize("habit", ["pass", HOLD_BACK])
@pytest.mark.parametrize(
    ("fault", "failure"),
    [("os.write(2, b'ouch'); os.kill(os.getpid(), 9)", "crash"), ("time.sleep(600)", "timeout")],
)
def test_a_buffer_does_not_hide_which_case_is_at_fault(checker, habit, fault, failure):
    script = f"if n == 7 and root.count(None) == 6: {fault}\n{habit}"
    verdict = checker.verdict(*bot(script, "open", "--timeout", "0.5"))
    assert (verdict["failure"], verdict["case"]["root"].count(None)) == (failure, 6)
    assert verdict["printed"] == ("ouch\n" if failure == "crash" else "")
    assert "after" not in verdict


def test_a_program_that_is_slow_and_holds_back_its_answers_passes(checker):
    slow = f"if count % 400 == 399: time.sleep(0.02)\n{HOLD_BACK}"
    assert checker.verdict(*bot(slow, "open", "--timeout", "0.5"))["passed"]


@pytest.mark.parametrize("fault", ["answer = 0", "os.kill(os.getpid(), 9)"])
def test_a_failure_after_others_lists_no_more_of_them_than_it_needs(checker, fault):
    script = f"if count == 7: {fault}"
    assert len(checker.verdict(*bot(script, "open"))["after"]) == 7


def test_the_one_earlier_case_that_matters_is_found_among_thousands(checker):
    script = "if n == 5 and None not in root: met = 1\nif n == 9 and 'met' in dir(): answer = 0"
    page = checker.run(*bot(script, "open"))[1]
    assert re.search(
        r"only after others.*Run first:\n\n[][\d,]+\n5\n\nThen:\n\n\S+\n9\n", page, re.S
    )


def test_a_failure_that_does_not_repeat_is_called_that(checker, tmp_path):
    once = f"if count == 9 and not os.path.exists({str(tmp_path / 'seen')!r}):\n"
    once += f"  os.mkdir({str(tmp_path / 'seen')!r}); answer = not answer"
    verdict = checker.verdict(*bot(once))
    assert (verdict["failure"], verdict["cases"], verdict["sometimes"]) == ("wrong", 10, True)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("true", "ended without an answer"),
        ("printf fal; exit 3", "crashed with exit status: 3"),
        ("echo 0", 'unreadable answer: expected true or false, got "0"'),
        ("echo false; echo done", 'answered, but then printed a line too many: "done"'),
        ("echo false; exit 1", "answered, but then crashed with exit status: 1"),
        ("echo false; sleep 600", "answered, but then did not end within 500.0ms (--timeout)"),
        ("exec >&- 2>&-; sleep 600", "no answer within 500.0ms (--timeout)"),
    ],
)
def test_each_way_to_fail_has_its_words(checker, script, message):
    verdict = checker.verdict("--timeout", "0.5", "--", "sh", "-c", script)
    assert (verdict["message"], verdict["case"]["root"]) == (message, [1])


@pytest.mark.parametrize(
    "script", ["yes ''", "yes >&2", "cat /dev/zero", "cat /dev/zero >&2", "yes false"]
)
def test_endless_output_costs_bounded_memory(checker, script):
    with checker.start("--timeout", "1", "--", "sh", "-c", script) as process:
        assert len(process.stdout.read()) < 200_000
        _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == 1
    assert usage.ru_maxrss < 150_000
    checker.assert_clean()


def test_its_children_end_with_it_even_those_that_leave_its_group(checker):
    script = "sleep 600 & setsid sh -c 'sleep 600 & sleep 600' & sleep 0.2; echo true"
    assert checker.verdict("--", "sh", "-c", script)["failure"] == "wrong"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_ends_everything_quietly(checker, number):
    solution = """import subprocess
class Solution:
    def btreeGameWinningMove(self, root, n, x):
        child = subprocess.Popen(["sleep", "600"])
        open("started", "w").close()
        child.wait()
"""
    process = checker.start(checker.save("a.py", solution), checker.save("b.py", solution))
    while not list(checker.temporary.glob("*/started")):
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(number)
    assert (process.communicate(), process.returncode) == (("", ""), 128 + number)
    checker.assert_clean()


def test_a_closed_pipe_keeps_the_status(checker):
    with checker.start("--", "false") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 1)


def test_a_terminal_gets_a_progress_bar(checker):
    ours, theirs = pty.openpty()
    checker.environment["TERM"] = "xterm"
    with checker.start(*bot("", "open"), stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while piece := os.read(ours, 4096):
                shown += piece
        assert process.stdout.read() == "the program: passed all 11,917 cases\n"
    os.close(ours)
    assert b"checking" in shown
