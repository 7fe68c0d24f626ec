// The secrets in a text that has no file name: a tool's result, a prompt or an attachment.
import { findTokens, hasPrivateKey } from "../../policy/detect/tokens";
import { fileType } from "./format";
import { scan } from "./scan";

/** `start` and `end` are in UTF-16 units, and enclose exactly the text to replace. */
export interface TextSecret {
  start: number;
  end: number;
  /** With the format's escapes undone. */
  value: string;
  /** The key that holds it. It is safe to print. */
  name: string | undefined;
  /** A label for a mask, such as `github-token`, `private-key` or `password`. */
  kind: string;
  evidence: "shape" | "name";
  /** It has a shape that is routinely published, such as a web app's Google key or a JWT. */
  isOftenPublic: boolean;
}

/** In order, and none overlaps another. */
export function secretsInText(text: string): TextSecret[] {
  const secrets: TextSecret[] = [];
  for (const { start, end, value, name } of scan(text, fileType("", text)).findings) {
    if (start < (secrets.at(-1)?.end ?? 0)) continue;
    const shape = hasPrivateKey(value) ? "private-key" : findTokens(value).length > 0 ? "token" : undefined;
    const isSafe = name !== undefined && /^[\w./ -]{1,100}$/.test(name) && findTokens(name).length === 0;
    secrets.push({
      start,
      end,
      value,
      name: isSafe ? name : undefined,
      kind: shape ?? "password",
      evidence: shape ? "shape" : "name",
      isOftenPublic: /^(AIza|eyJ)/.test(value),
    });
  }
  return secrets;
}
