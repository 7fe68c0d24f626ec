"""Starts the probe behind a launcher, with pipes or in a terminal. It inspects and signals only its own descendants."""

import contextlib
import ctypes
import fcntl
import json
import os
import pty
import re
import select
import shlex
import signal
import struct
import subprocess
import termios
import time

PATIENCE = 20
"""Seconds to wait for something that should happen."""
SETTLE = 0.5
"""Seconds to watch for something that should not."""
PROBE = ["/usr/bin/python3", "-IS", "probe.py"]


def adopt_orphans():
    pr_set_child_subreaper = 36
    ctypes.CDLL(None).prctl(pr_set_child_subreaper, 1, 0, 0, 0)


def descendants(pid):
    found = []
    with contextlib.suppress(OSError):
        for task in os.listdir(f"/proc/{pid}/task"):
            for child in map(int, open(f"/proc/{pid}/task/{task}/children").read().split()):
                found += [child, *descendants(child)]
    return found


def state(pid):
    try:
        return open(f"/proc/{pid}/stat").read().rsplit(")", 1)[1].split()[0]
    except OSError:
        return "X"


def alive(pid):
    return state(pid) not in "XZ"


def eventually(condition, seconds=PATIENCE):
    deadline = time.time() + seconds
    while not condition():
        if time.time() > deadline:
            return False
        time.sleep(0.02)
    return True


def probe_pid():
    for pid in reversed(descendants(os.getpid())):
        with contextlib.suppress(OSError):
            if open(f"/proc/{pid}/cmdline").read().split("\0")[: len(PROBE)] == PROBE:
                return pid
    raise AssertionError("the probe is not running")


def kill_descendants():
    def none_left():
        for pid in descendants(os.getpid()):
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        return not descendants(os.getpid())

    eventually(none_left)


class Session:
    """A probe in its waiting mode, and what has been printed around it."""

    def __init__(self, descriptor):
        self.descriptor, self.text = descriptor, ""

    def read(self):
        with contextlib.suppress(OSError):
            if select.select([self.descriptor], [], [], 0)[0]:
                self.text += os.read(self.descriptor, 65536).decode("utf8", "replace")
        return self.text

    def expect(self, pattern, times=1):
        seen = eventually(lambda: len(re.findall(pattern, self.read())) >= times)
        assert seen, f"did not see {pattern!r} {times} time(s) in {self.text!r}"

    def settle(self):
        time.sleep(SETTLE)
        return self.read()

    def signals(self):
        return re.findall(r"@@GOT (\w+)", self.settle())

    def await_probe(self):
        self.expect(r"@@READY.*\n")
        self.greeting, self.text = self.settle(), ""
        self.probe = probe_pid()

    def type(self, keys):
        os.write(self.descriptor, keys.encode())

    def resize(self, rows, columns):
        fcntl.ioctl(self.descriptor, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))


class Launcher:
    def __init__(self, prefix, env):
        self.prefix, self.env = prefix, env

    def start(self, command, env=None, **options):
        streams = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        env = {**self.env, **(env or {})}
        return subprocess.Popen(self.prefix + command, env=env, start_new_session=True, **streams, **options)

    def run(self, command, env=None, **options):
        process = self.start(command, env, **options)
        output = process.communicate(timeout=PATIENCE)[0].decode("utf8", "replace")
        return process.returncode, output

    def ask_probe(self, arguments, env=None):
        status, output = self.run(PROBE + arguments, env)
        answer = re.search(r"@@JSON (.*)", output)
        assert answer, f"the probe did not report; status {status}: {output[:500]!r}"
        return json.loads(answer[1])

    def waiting(self):
        process = self.start(PROBE + ["wait"])
        session = Session(process.stdout.fileno())
        session.await_probe()
        return process, session

    def in_terminal(self):
        """Types the launch into an interactive bash, which has job control."""
        pid, descriptor = pty.fork()
        if pid == 0:
            for number in (signal.SIGPIPE, signal.SIGXFSZ):
                signal.signal(number, signal.SIG_DFL)
            env = {**self.env, "PS1": "PROMPT> ", "HISTFILE": "/dev/null"}
            os.execve("/bin/bash", ["bash", "--norc", "--noprofile", "--noediting", "-i"], env)
        terminal = Session(descriptor)
        terminal.resize(24, 80)
        terminal.expect("PROMPT> ")
        terminal.type(shlex.join(self.prefix + PROBE + ["wait"]) + "\n")
        terminal.await_probe()
        return terminal
