import pty from "@lydell/node-pty";
import { expect, onTestFinished, vi } from "vitest";
import { BIN } from "./world";

/** Runs envgate in a pseudo-terminal. */
export function inTerminal(world, args) {
  const terminal = pty.spawn(process.execPath, [BIN, ...args], { cwd: world.project, env: world.env });
  let screen = "";
  terminal.onData((data) => (screen += data));
  onTestFinished(() => terminal.kill());
  return {
    type: (text) => terminal.write(text),
    shows: (text) => vi.waitFor(() => expect(screen).toContain(text), 20_000),
    exitCode: new Promise((resolve) => terminal.onExit(({ exitCode }) => resolve(exitCode))),
  };
}
