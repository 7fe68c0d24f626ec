import { printable } from "../base/text";
import { isTerminal, write } from "../system/terminal";
import { WIDTH } from "./text";

const TICK_MS = 500;

/** Shows a status line on a terminal while `work` is slow, and wipes it afterwards. */
export async function withProgress<T>(status: (seconds: number) => string, work: () => Promise<T>): Promise<T> {
  if (!isTerminal(2)) return work();
  let ticks = 0;
  const draw = (text: string): void => write(2, `\r\u001b[K${printable(text).slice(0, WIDTH - 1)}`);
  const timer = setInterval(() => draw(`envgate: ${status(Math.floor((++ticks * TICK_MS) / 1000))}`), TICK_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    if (ticks > 0) draw("");
  }
}
