// The rules that depend on what the browser shows.
import { UserError } from "../../../base/errors";
import { type Arguments, type CallToolResult, type Forward, GateError, type Guard } from "../gate/spec";
import { checkArguments, describeTool, refsIn } from "./arguments";
import { writePreferences } from "./preferences";
import type { Uploads } from "./uploads";
import { elementsIn, sectionOf, textOf, type View, viewOf } from "./view";

/** Only web pages accept input. The browser's internal pages, such as a certificate warning, do not. */
const WEB_PAGE_URL = /^((blob:)?https?:\/\/|about:blank($|#))/;

const IN_USE = /^(### Error\n)?(MCP error -?\d+: )?(Error: )?Browser is already in use/;

/** Replaces Playwright's error, which recommends a flag that the agent cannot set. */
async function explainInUse(reply: Promise<CallToolResult>): Promise<CallToolResult> {
  const replyText = await reply.then(textOf, (error: Error) => error.message);
  if (!IN_USE.test(replyText)) return reply;
  throw new GateError("BROWSER_IN_USE", "another launch of this envgate profile has the browser open", true);
}

export class BrowserGuard implements Guard {
  readonly describe = describeTool;
  /** The page that the agent last read, and the elements of it that it was shown. */
  #shown: Pick<View, "page" | "elements"> = { page: "", elements: new Map() };
  #isPrepared = false;

  constructor(
    readonly profile: string,
    readonly uploads: Uploads,
  ) {}

  async call(name: string, given: Arguments, send: Forward): Promise<CallToolResult> {
    const forward: Forward = (tool, args) => explainInUse(send(tool, args));
    const args = checkArguments(name, given);
    const refs = refsIn(args);
    this.#prepare();

    // A fresh snapshot also makes Playwright invalidate the ref of an element whose role or name has changed.
    const isInput = refs.length > 0 || name === "browser_press_key";
    const before = isInput || name === "browser_find" ? await forward("browser_snapshot", {}) : undefined;
    if (before?.isError) return before;
    if (before && isInput) this.#refuseIfChanged(viewOf(before), refs);

    const act = (paths?: string[]): Promise<CallToolResult> => forward(name, paths ? { ...args, paths } : args);
    const result = await ("paths" in args ? this.uploads.withCopies(args.paths, act) : act());
    if (name === "browser_close") this.#remember("", new Map());
    if (!result.isError && (name === "browser_snapshot" || name === "browser_find")) {
      this.#remember(viewOf(before ?? result).page, elementsIn(result));
    }
    // Playwright reports a finished download only once, possibly in the snapshot taken above.
    const events = before && sectionOf(before, "Events");
    return events ? { ...result, content: [...result.content, { type: "text", text: `### ${events}` }] } : result;
  }

  #prepare(): void {
    try {
      if (!this.#isPrepared) writePreferences(this.profile);
      this.#isPrepared = true;
    } catch (error) {
      throw error instanceof UserError ? new GateError("SERVER_FAILED", error.message) : error;
    }
  }

  #remember(page: string, elements: View["elements"]): void {
    const earlier = page === this.#shown.page ? this.#shown.elements : [];
    this.#shown = { page, elements: new Map([...earlier, ...elements]) };
  }

  #refuseIfChanged({ url, page, elements }: View, refs: readonly string[]): void {
    if (!WEB_PAGE_URL.test(url)) {
      throw new GateError("PAGE_REFUSED", "this is the browser's own error or warning page; open another URL");
    }
    const isAsShown = (ref: string): boolean =>
      page === this.#shown.page && elements.has(ref) && elements.get(ref) === this.#shown.elements.get(ref);
    if (refs.every(isAsShown)) return;
    throw new GateError("STALE_ELEMENT", "the page has changed since you read it; take a new browser_snapshot");
  }
}
