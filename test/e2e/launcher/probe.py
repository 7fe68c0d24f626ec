"""The launched command. It reports what it was given, on lines that start with @@."""

import json
import os
import select
import signal
import sys
import time


def say(*words):
    os.write(1, ("@@" + " ".join(map(str, words)) + "\n").encode())


def report(value):
    print("@@JSON", json.dumps(value), flush=True)


def exit_with(code):
    say("RAN")
    os._exit(int(code))


def die_of(name):
    number = signal.Signals[name]
    if number != signal.SIGKILL:
        signal.signal(number, signal.SIG_DFL)
    say("RAN")
    os.kill(os.getpid(), number)
    time.sleep(5)


def report_environment():
    report({name.decode("latin1"): value.decode("latin1") for name, value in os.environb.items()})


def find_in_launchers(harness, reversed_value):
    """Names this process and its ancestors below the harness whose /proc entry shows the value."""
    value, holders, pid = reversed_value[::-1].encode(), [], os.getpid()
    while pid not in (0, int(harness)):
        try:
            if value in open(f"/proc/{pid}/environ", "rb").read():
                holders.append(open(f"/proc/{pid}/comm").read().strip())
        except PermissionError:
            pass
        pid = int(open(f"/proc/{pid}/stat").read().rsplit(")", 1)[1].split()[1])
    report(holders)


def has_controlling_terminal():
    try:
        os.close(os.open("/dev/tty", os.O_RDWR))
        return True
    except OSError:
        return False


def wait():
    """Reports each signal and typed line. TERM and HUP make it clean up slowly and exit 7."""
    deliveries, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)  # One byte per delivery, where handlers would merge them.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGWINCH):
        signal.signal(number, lambda *_: None)
    say("READY", f"tty={all(map(os.isatty, range(3)))}", f"controlling={has_controlling_terminal()}")
    sources = [deliveries, 0] if os.isatty(0) else [deliveries]
    deadline = time.time() + 60
    while time.time() < deadline:
        for source in select.select(sources, [], [], 1)[0]:
            data = os.read(source, 99)
            if source == 0:
                say("LINE", data.decode().strip()) if data else sources.remove(0)
                continue
            for number in data:
                say("GOT", signal.Signals(number).name)
                if number in (signal.SIGTERM, signal.SIGHUP):
                    time.sleep(0.3)
                    say("CLEANED")
                    os._exit(7)


MODES = {
    "exit": exit_with,
    "die": die_of,
    "arguments": lambda *arguments: report(arguments),
    "environment": report_environment,
    "write-to-3": lambda: os.write(3, b"via-3"),
    "find-in-launchers": find_in_launchers,
    "wait": wait,
}
MODES[sys.argv[1]](*sys.argv[2:])
