// Reads Playwright's replies, which are Markdown. A reply that it cannot read has no page, so actions are refused.
import type { CallToolResult } from "../gate/spec";

export interface View {
  readonly url: string;
  /** Tells tabs apart, since each numbers its elements from 1. */
  readonly page: string;
  /** Each ref's role and name. */
  readonly elements: ReadonlyMap<string, string>;
}

const ELEMENT = /^ *- '?(\w+(?: "(?:[^"\\\n]|\\.)*"| \/.*\/)?)(?: \[[^\]\n]*\])*? \[ref=((?:f\d+)?e\d+)\]/gm;

export const textOf = ({ content }: CallToolResult): string =>
  content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");

export const sectionOf = (result: CallToolResult, title: string): string | undefined =>
  `\n${textOf(result)}`.split("\n### ").find((section) => section.startsWith(`${title}\n`));

export const elementsIn = (result: CallToolResult): Map<string, string> =>
  new Map([...textOf(result).matchAll(ELEMENT)].map(([, description = "", ref = ""]) => [ref, description]));

export function viewOf(snapshot: CallToolResult): View {
  const url = /^Page\n- Page URL: (.*)/.exec(sectionOf(snapshot, "Page") ?? "")?.[1] ?? "";
  const tab = /\n- (\d+): \(current\)/.exec(sectionOf(snapshot, "Open tabs") ?? "")?.[1] ?? "0";
  return { url, page: `${tab} ${url}`, elements: elementsIn(snapshot) };
}
