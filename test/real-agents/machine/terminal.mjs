// For scripts that drive a terminal interface inside the private machine.
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import pty from "@lydell/node-pty";

/** What a terminal answers when asked for its cursor position and its kind. Interfaces wait for both. */
const ANSWERS = { "\x1b[6n": "\x1b[1;1R", "\x1b[c": "\x1b[?62c" };

export function openTerminal([program, ...args]) {
  const child = pty.spawn(program, args, { name: "xterm-256color", cols: 120, rows: 40 });
  let received = "";
  let ended = false;
  child.onData((data) => {
    received += data;
    for (const [question, answer] of Object.entries(ANSWERS)) if (data.includes(question)) child.write(answer);
  });
  child.onExit(() => (ended = true));

  const text = () => stripVTControlCharacters(received);
  return {
    text,
    type: (keys) => child.write(keys),
    /** Interfaces often move the cursor in place of printing a space, so a pattern should make spaces optional. */
    async waitFor(pattern, timeout = 60_000) {
      const deadline = Date.now() + timeout;
      while (!pattern.test(text())) {
        if (ended || Date.now() > deadline) throw new Error(`never saw ${pattern} in:\n${text().slice(-3000)}`);
        await sleep(50);
      }
    },
  };
}
