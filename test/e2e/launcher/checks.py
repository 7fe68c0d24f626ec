"""Checks that a command behaves as if no launcher were there. Linux only.

    checks.py [--user NAME] CHECK -- LAUNCHER...

The launcher must keep STRESS_* and withhold DROP_ME_TOKEN. CHECK is a function's name here, without "check_".
"""

import argparse
import os
import pathlib
import pwd
import re
import secrets
import signal
import sys
import tempfile

from harness import PATIENCE, PROBE, Launcher, adopt_orphans, alive, eventually, kill_descendants, state

WITHHELD = "made-up-" + secrets.token_hex(8)


def expect_equal(actual, expected):
    assert actual == expected, f"expected {expected!r}, got {actual!r}"


def check_exit_codes_come_through(launcher):
    for code in (0, 1, 42, 255):
        status, output = launcher.run(PROBE + ["exit", str(code)])
        assert "@@RAN" in output, output
        expect_equal(status, code)


def check_death_by_signal_comes_through(launcher):
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL, signal.SIGSEGV):
        status, _ = launcher.run(PROBE + ["die", number.name])
        assert status in (-number, 128 + number), f"{number.name} gave {status}"


def expect_relayed_and_awaited(launcher, number):
    process, session = launcher.waiting()
    process.send_signal(number)
    expect_equal(process.wait(PATIENCE), 7)
    session.expect("@@CLEANED")
    expect_equal(session.signals(), [number.name])


def check_sigterm_arrives_once_and_cleanup_finishes(launcher):
    expect_relayed_and_awaited(launcher, signal.SIGTERM)


def check_sighup_arrives_once_and_cleanup_finishes(launcher):
    expect_relayed_and_awaited(launcher, signal.SIGHUP)


def check_each_ctrl_c_arrives_once(launcher):
    terminal = launcher.in_terminal()
    # Two signals close together can merge, so one press could hide a double delivery.
    for presses in range(1, 5):
        terminal.type("\x03")
        terminal.expect("@@GOT SIGINT", presses)
        expect_equal(terminal.signals(), ["SIGINT"] * presses)
    assert alive(terminal.probe), "the command was killed"
    assert "PROMPT>" not in terminal.text, "the command left the foreground"


def check_ctrl_z_stops_and_fg_resumes(launcher):
    terminal = launcher.in_terminal()
    terminal.type("\x1a")
    terminal.expect("Stopped")
    assert eventually(lambda: state(terminal.probe) == "T"), "the command kept running"
    terminal.type("fg\n")
    assert eventually(lambda: state(terminal.probe) != "T"), "the command stayed stopped"
    terminal.type("ping\n")
    terminal.expect("@@LINE ping")


def check_a_resize_arrives(launcher):
    terminal = launcher.in_terminal()
    terminal.resize(40, 120)
    terminal.expect("@@GOT SIGWINCH")


def check_the_terminal_stays_a_terminal(launcher):
    greeting = launcher.in_terminal().greeting
    assert "tty=True controlling=True" in greeting, greeting


def check_sigusr1_arrives_and_opens_no_inspector(launcher):
    process, session = launcher.waiting()
    process.send_signal(signal.SIGUSR1)
    session.expect("@@GOT SIGUSR1")
    assert "Debugger listening" not in session.settle(), session.text


def check_descriptor_3_is_inherited(launcher):
    redirecting = Launcher(["/bin/sh", "-c", 'exec "$@" 3>descriptor-3', "sh", *launcher.prefix], launcher.env)
    _, output = redirecting.run(PROBE + ["write-to-3"])
    assert pathlib.Path("descriptor-3").read_text() == "via-3", output


def check_killing_the_launcher_leaves_no_orphan(launcher):
    process, session = launcher.waiting()
    process.kill()
    assert eventually(lambda: not alive(session.probe)), "the command is still running"


def check_a_missing_command_gives_127(launcher):
    expect_equal(launcher.run(["no-such-command-xyz"])[0], 127)


def check_a_file_that_is_not_executable_gives_126(launcher):
    script = pathlib.Path("not-executable").absolute()
    script.write_text("#!/bin/sh\n")
    expect_equal(launcher.run([str(script)])[0], 126)


def check_arguments_arrive_intact(launcher):
    for arguments in (
        ["a b", " c "],
        ["", "x", ""],
        ["--", "x", "--"],
        ["--help"],
        ["--version"],
        ["--env-file", "x"],
        ["$HOME", "${HOME}", "*", "a;b", "!x"],
        ["it's", '"q"', "a\\b", "a\\\\b"],
        ["l1\nl2", "é😀"],
        ["K=V"],
    ):
        expect_equal(launcher.ask_probe(["arguments", *arguments]), arguments)


def check_bytes_that_are_not_utf8_arrive_intact_or_not_at_all(launcher):
    received = launcher.ask_probe(["environment"], {"STRESS_V": b"a\xff\xfeb"}).get("STRESS_V")
    assert received in (None, "a\xff\xfeb"), f"corrupted to {received!r}"


def check_a_multiline_value_arrives_intact(launcher):
    value = 'l1\nl2\r\n\t$HOME "q" \\n=\n'
    expect_equal(launcher.ask_probe(["environment"], {"STRESS_V": value}).get("STRESS_V"), value)


def check_5000_variables_arrive(launcher):
    sent = {f"STRESS_{index}": f"value-{index}-" + "x" * 30 for index in range(5000)}
    received = launcher.ask_probe(["environment"], sent)
    expect_equal(sum(received.get(name) == value for name, value in sent.items()), len(sent))


def check_a_withheld_value_is_in_no_proc_entry(launcher):
    expect_equal(launcher.ask_probe(["find-in-launchers", str(os.getpid()), WITHHELD[::-1]]), [])


def check_no_signal_is_left_blocked_or_ignored(launcher):
    _, output = launcher.run(["/bin/grep", "-E", "^Sig(Ign|Blk)", "/proc/self/status"])
    standard_signals = 0x7FFFFFFF
    masks = re.findall(r"Sig(?:Ign|Blk):\s*(\w+)", output)
    expect_equal([int(mask, 16) & standard_signals for mask in masks], [0, 0])


def become(name):
    user = pwd.getpwnam(name)
    os.setgroups([])
    os.setgid(user.pw_gid)
    os.setuid(user.pw_uid)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--user")
    parser.add_argument("check")
    # argparse would also remove the launcher's own "--".
    separator = sys.argv.index("--")
    options, prefix = parser.parse_args(sys.argv[1:separator]), sys.argv[separator + 1 :]
    probe = pathlib.Path(__file__).with_name("probe.py").read_text()
    if options.user:
        become(options.user)
    adopt_orphans()
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU):
        signal.signal(number, signal.SIG_DFL)

    with tempfile.TemporaryDirectory(prefix="eg-launch-") as root:
        for folder in ("home", "tmp", "work"):
            os.mkdir(f"{root}/{folder}")
        # The working directory is the one place that a sandbox is sure to show.
        os.chdir(f"{root}/work")
        pathlib.Path("probe.py").write_text(probe)
        env = dict(PATH="/usr/bin:/bin", HOME=f"{root}/home", TMPDIR=f"{root}/tmp", DROP_ME_TOKEN=WITHHELD)
        env.update(TERM="xterm", LANG="C.UTF-8", SHELL="/bin/bash")
        try:
            globals()["check_" + options.check](Launcher(prefix, env))
        finally:
            kill_descendants()
    print("passed")


main()
