import { printable } from "../base/text";
import { write } from "./terminal";

/** One line on standard error, with an optional second for the remedy. */
export function say(message: string, remedy?: string): void {
  write(2, `envgate: ${printable(message)}\n${remedy ? `  ${printable(remedy)}\n` : ""}`);
}

export const warn = (message: string): void => say(`warning: ${message}`);
