// The rules that every call to one server goes through.
import { UserError } from "../../../base/errors";
import { matchesGlob } from "../../../base/glob";
import type { Recorder } from "../../events";
import { RateLimit } from "./limits";
import { maskerOf } from "./mask";
import { type Arguments, type CallOptions, type CallToolResult, GateError, type Progress, type Tool } from "./spec";
import type { Upstream } from "./upstream";

export function errorResult({ code, message, mayRetry }: GateError): CallToolResult {
  const text = `${code}: ${message.replace(/\.$/, "")}. ${mayRetry ? "You may retry shortly." : "Do not retry it unchanged."}`;
  return { isError: true, content: [{ type: "text", text }], _meta: { "envgate/error": { code, retry: mayRetry } } };
}

function originIn({ url }: Arguments): string | null {
  return typeof url === "string" && /^https?:/i.test(url) && URL.canParse(url)
    ? new URL(url).origin.slice(0, 300)
    : null;
}

export interface Call extends CallOptions {
  readonly name: string;
  readonly args: Arguments;
  /** Runs a mutation unless this request's id has been run before. */
  readonly once: (run: () => Promise<CallToolResult>) => Promise<CallToolResult>;
}

export class Calls {
  readonly #mask: ReturnType<typeof maskerOf>;
  readonly #rate = new RateLimit();
  #lastMutation: Promise<unknown> = Promise.resolve();
  #lastLookup: Promise<unknown> = Promise.resolve();
  #serial = 0;

  constructor(
    readonly upstream: Upstream,
    readonly recorder: Recorder,
  ) {
    this.#mask = maskerOf(upstream.spec.secrets);
  }

  /** A server that does not start has none. The agent learns the cause when it lists the tools. */
  async instructions(): Promise<string | undefined> {
    const text = await this.upstream.instructions().catch(() => undefined);
    return text && this.#mask(text);
  }

  async list(): Promise<Tool[]> {
    try {
      return this.#mask(await this.upstream.tools());
    } catch (error) {
      throw new Error(error instanceof GateError ? this.#mask(`${error.code}: ${error.message}`) : "SERVER_FAILED");
    }
  }

  async call(call: Call): Promise<CallToolResult> {
    // Not logged, or a burst of calls would fill the log.
    if (!this.#rate.tryTake()) return errorResult(new GateError("RATE_LIMITED", "too many calls", true));
    const { name: server, allow } = this.upstream.spec;
    // The agent chooses the name, so only one that the server has is logged.
    const about = { id: ++this.#serial, server, tool: "(unknown)", origin: this.#mask(originIn(call.args)) };
    const start = Date.now();
    let result: CallToolResult;
    let outcome: string;
    try {
      const isAllowed = allow.some((pattern) => matchesGlob(pattern, call.name));
      const tool = isAllowed && (await this.#lookUp(call.name));
      if (!tool) throw new GateError("NOT_ALLOWED", `${server} offers no such tool in this launch`);
      about.tool = this.#mask(tool.name);
      const isRead = tool.annotations?.readOnlyHint === true;
      let isRepeat = !isRead;
      const mutate = (): Promise<CallToolResult> => {
        isRepeat = false;
        return this.#enqueueMutation(call, () => this.recorder.attempt({ event: "call", ...about }));
      };
      result = await (isRead ? this.#forward(call, false) : call.once(mutate));
      outcome = result.isError ? "error" : "ok";
      if (isRepeat) outcome = "repeated";
    } catch (error) {
      const failure =
        error instanceof GateError ? error : new GateError("GATE_FAILED", "envgate could not make the call");
      result = errorResult(failure);
      outcome = failure.code;
    }
    this.recorder.note({ event: "result", ...about, outcome, ms: Date.now() - start });
    return this.#mask(result);
  }

  /** Answers in the order of asking, even if a changed list of tools arrives before the one that it replaces. */
  #lookUp(name: string): Promise<Tool | undefined> {
    const found = this.upstream.tools().then((tools) => tools.find((tool) => tool.name === name));
    const inOrder = Promise.allSettled([this.#lastLookup, found]).then(() => found);
    this.#lastLookup = inOrder;
    return inOrder;
  }

  #enqueueMutation(call: Call, logAttempt: () => void): Promise<CallToolResult> {
    const turn = this.#lastMutation.then(() => {
      if (call.signal?.aborted) throw new GateError("CANCELLED", "it was cancelled before its turn", true);
      try {
        logAttempt();
      } catch (error) {
        throw error instanceof UserError
          ? new GateError("AUDIT_UNAVAILABLE", "it could not be logged, so nothing happened")
          : error;
      }
      return this.#forward(call, true);
    });
    this.#lastMutation = turn.catch(() => {});
    return turn;
  }

  #maskProgress({ progress, total, message }: Progress): Progress {
    return { progress, total, message: message && this.#mask(message) };
  }

  #forward({ name, args, signal, onprogress }: Call, isMutation: boolean): Promise<CallToolResult> {
    const options = { signal, onprogress: onprogress && ((it: Progress) => onprogress(this.#maskProgress(it))) };
    const forward = (tool: string, given: Arguments): Promise<CallToolResult> =>
      this.upstream.call(tool, given, isMutation, options);
    return this.upstream.spec.guard?.call(name, args, forward) ?? forward(name, args);
  }
}
