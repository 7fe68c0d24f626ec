import pty from "@lydell/node-pty";
import { expect, onTestFinished, vi } from "vitest";
import { BIN } from "./world";

/** Runs envgate in a pseudo-terminal; with `script`, as the "$@" of a shell that has job control. */
export function inTerminal(world, args, script = undefined) {
  const [program, ...words] = [...(script ? ["/bin/sh", "-mc", script, "sh"] : []), process.execPath, BIN, ...args];
  const terminal = pty.spawn(program, words, { cwd: world.project, env: world.env });
  let screen = "";
  terminal.onData((data) => (screen += data));
  onTestFinished(() => terminal.kill());
  return {
    type: (text) => terminal.write(text),
    shows: (text) => vi.waitFor(() => expect(screen).toContain(text), 20_000),
    exitCode: new Promise((resolve) => terminal.onExit(({ exitCode }) => resolve(exitCode))),
  };
}
