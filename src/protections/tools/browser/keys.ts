// Pasting needs no permission, and would hand the user's clipboard to the page and the agent.
import { wordSet } from "../../../base/glob";
import { type Arguments, GateError } from "../gate/spec";

const MODIFIER = /^((Shift|Control|Alt|Meta)(Left|Right)?|ControlOrMeta)$/;
const PLAIN_KEY = /^([ -~]|Key[A-Z]|Digit\d|F([1-9]|1[0-2])|Arrow(Up|Down|Left|Right))$/;
const NAMED_KEYS = wordSet(`
  Enter Tab Space Escape Backspace Delete Insert Home End PageUp PageDown
  Backquote Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period Slash
`);

/** Split as Playwright does, for which `Control++` ends in the plus key. */
const keysOf = (chord: string): string[] => [...`${chord}+`.matchAll(/(.[^+]*)\+/gs)].map(([, key = ""]) => key);

function pastes(keys: readonly string[]): boolean {
  const has = (pattern: RegExp): boolean => keys.some((it) => pattern.test(it));
  return (
    has(/^Paste$/) || (has(/^(Control|Meta)/) && has(/^(Key)?v$/i)) || (has(/^Shift/) && has(/^(Insert|Numpad0)$/))
  );
}

const isKnown = (key: string): boolean => MODIFIER.test(key) || PLAIN_KEY.test(key) || NAMED_KEYS.has(key);

export function checkKeys({ key, button }: Arguments): void {
  const chord = typeof key === "string" ? key : "";
  const keys = keysOf(chord);
  if (button === "middle" || pastes(keys)) {
    throw new GateError("CLIPBOARD_REFUSED", "that would paste the user's clipboard; use browser_type");
  }
  // At a key that it does not know, Playwright stops and leaves the earlier ones held, so a later `v` would paste.
  if (chord.includes("+") && !(keys.join("+") === chord && keys.every(isKnown))) {
    throw new GateError("BAD_ARGUMENT", "a combination is made of US keyboard keys, such as Control+a or Shift+Tab");
  }
}
