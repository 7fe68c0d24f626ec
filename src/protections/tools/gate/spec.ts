import type { CallToolResult, Progress, Tool } from "@modelcontextprotocol/sdk/types.js";
import type { Secret } from "../../../base/secret";
import type { Invocation } from "../../../system/spawn";

export type { CallToolResult, Progress, Tool };
export type Arguments = Record<string, unknown>;
export type Forward = (name: string, args: Arguments) => Promise<CallToolResult>;

export interface CallOptions {
  /** Aborted when the agent cancels the call. */
  readonly signal?: AbortSignal;
  /** Absent if the agent did not ask for progress. */
  readonly onprogress?: (progress: Progress) => void;
}

/** A call that the gate refuses or that fails. The agent is told the code, the reason and whether to retry. */
export class GateError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly mayRetry = false,
  ) {
    super(message);
  }
}

/** Further rules for one server. They run in the call's turn, after its audit attempt is written. */
export interface Guard {
  /** What the agent is shown of an allowed tool. Its `readOnlyHint` decides whether calls are mutations. */
  describe(tool: Tool): Tool;
  call(name: string, args: Arguments, forward: Forward): Promise<CallToolResult>;
}

export interface ServerSpec {
  readonly name: string;
  readonly invocation: Invocation;
  readonly allow: readonly string[];
  /** Masked wherever they come back. */
  readonly secrets: readonly Secret[];
  readonly timeoutSeconds: number;
  readonly guard?: Guard;
}
