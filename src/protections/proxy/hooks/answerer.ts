// Answers HTTP hooks in Claude's format.
import type { IncomingMessage, ServerResponse } from "node:http";
import { asList, asTable, parseJson, type Table, valueAt } from "../../../base/data";
import { expandPath } from "../../../base/host";
import { WITHHELD_FILLER } from "../../../policy/detect/value-shape";
import { tryReadText } from "../../../system/files";
import { warn } from "../../../system/messages";
import { isSameSecret } from "../forward/listener";
import { readBody } from "../mask/body";
import type { Mask } from "../mask/mask";
import type { HooksPlan } from "./plan";

const BYPASSED =
  "the agent's requests go round the mask, so its tools were stopped. A setting that envgate cannot read may " +
  "choose its host. To go on without the mask: --no-mask";
const NEVER_CALLED =
  "the agent never called envgate's hooks, so any work that it did was not masked. To check, type /hooks in it.";
const IN_PROMPT =
  "the prompt, or a file that it names with @, holds a secret, and cannot be masked. Name the variable, or the file " +
  "without @. To send it as it is: --no-mask";
const IN_RESULT =
  "a tool's result may hold a secret, and could not be masked, so this conversation is not sent again. " +
  "To start another: /clear";

const MENTION = /(?<=^|\s)@(?:"([^"]+)"|([^\s#]+))/g;

/** The model's input and the tool's result, laid out as a request, so that the mask knows who wrote which. */
const asRequest = (input: unknown, content: unknown): Table => ({
  messages: [
    { role: "assistant", content: [{ type: "tool_use", input }] },
    { role: "user", content: [{ type: "tool_result", content }] },
  ],
});

/** A mask's own name, such as `~/.aws/credentials:KEY`, can look like a labelled secret. */
const withoutMasks = (content: unknown = ""): unknown =>
  JSON.parse(JSON.stringify(content).replace(/\[envgate:[^\]"#]{1,200}#\w{8}\]/g, WITHHELD_FILLER));

export class HookAnswerer {
  #calls = 0;
  /** The conversations that hold a result which could not be masked. */
  readonly #stopped = new Set<string>();
  /** Said at exit, since the agent has the screen until then, and with `-p` shows no hook's reason. */
  readonly #warnings = new Set<string>();

  constructor(
    private readonly plan: HooksPlan,
    private readonly mask: Mask,
    private readonly hasSeenRequest: () => boolean,
  ) {}

  isFor({ url = "" }: IncomingMessage): boolean {
    return isSameSecret(url, new URL(this.plan.url).pathname);
  }

  async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    this.#calls++;
    const input = asTable(JSON.parse((await readBody(request)).toString()));
    const output = await (this.plan.isWayIn ? this.#masked(input) : this.#checked());
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(output));
  }

  #reason(warning: string): string {
    this.#warnings.add(warning);
    return `envgate: ${warning}`;
  }

  #checked(): Table {
    if (this.hasSeenRequest()) return {};
    const reason = this.#reason(BYPASSED);
    const denial = { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: reason };
    return { continue: false, stopReason: reason, hookSpecificOutput: denial };
  }

  /** Undefined if the content holds no secret. */
  async #apply(input: unknown, content: unknown): Promise<unknown> {
    const body = await this.mask.apply(Buffer.from(JSON.stringify(asRequest(input, content))), undefined, this.#calls);
    if (!body) return undefined;
    const [, result] = asList(parseJson(body.toString()).messages);
    const masked = valueAt(asList(valueAt(result, "content"))[0], "content");
    return JSON.stringify(masked) === JSON.stringify(content) ? undefined : masked;
  }

  /** Claude attaches these without a tool. A confined agent must not learn of files outside, and sees its own redacted. */
  #mentionedTexts({ prompt, cwd }: Table): string[] {
    const { host, isConfined } = this.mask.plan;
    if (isConfined) return [];
    const names = [...String(prompt).matchAll(MENTION)].map(
      ([, quoted, bare = ""]) => quoted ?? bare.replace(/\W+$/, ""),
    );
    return names.flatMap((name) => tryReadText(expandPath(host, name, String(cwd))) ?? []);
  }

  async #masked(input: Table): Promise<Table> {
    const { hook_event_name: hookEventName, session_id: session, agent_id: subagent } = input;
    const conversation = `${session} ${subagent}`;
    if (hookEventName === "PostToolUse") {
      const updatedToolOutput = await this.#apply(input.tool_input, input.tool_response);
      return updatedToolOutput === undefined ? {} : { hookSpecificOutput: { hookEventName, updatedToolOutput } };
    }
    // This has the results as the model would get them, and is the only hook after a tool that can stop the request.
    if (hookEventName === "PostToolBatch") {
      for (const call of asList(input.tool_calls).map(asTable)) {
        const isUnsafe = await this.#apply(call.tool_input, withoutMasks(call.tool_response)).catch(() => true);
        if (isUnsafe) this.#stopped.add(conversation);
      }
    } else if (hookEventName !== "UserPromptSubmit" && hookEventName !== "PreCompact") return {};
    if (this.#stopped.has(conversation)) return { decision: "block", reason: this.#reason(IN_RESULT) };
    if (hookEventName !== "UserPromptSubmit") return {};
    const texts = [input.prompt, ...this.#mentionedTexts(input)].map((text) => ({ type: "text", text }));
    if (!(await this.#apply({}, texts))) return {};
    const hookSpecificOutput = { hookEventName, suppressOriginalPrompt: true };
    return { decision: "block", reason: this.#reason(IN_PROMPT), hookSpecificOutput };
  }

  close(): void {
    if (this.plan.isWayIn && this.plan.startsSession && this.#calls === 0) warn(NEVER_CALLED);
    for (const warning of this.#warnings) warn(warning);
  }
}
