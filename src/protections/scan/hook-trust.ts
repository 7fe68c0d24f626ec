// Codex silently skips a hook that it does not trust, and the hash that earns trust is internal. So Codex is asked.

import { join } from "node:path";
import { createInterface } from "node:readline";
import { overrideFlags } from "../../agents/codex-config";
import { hookOverrides } from "../../agents/codex-hook";
import { asList, asTable, dig, parseJson } from "../../base/data";
import type { Launch } from "../../doctor/subject";
import { childContext } from "../../launch/launch";
import { agentContext } from "../../launch/plan";
import { helperEnv } from "../../policy/environment";
import { createLaunchFolder } from "../../system/launch-folder";
import { findProgram } from "../../system/program";
import { type Invocation, startProcess } from "../../system/spawn";
import type { Supervisor } from "../../system/supervisor";
import { forHelpers, isAgentsToChange } from "../sandbox/runner";

const PATIENCE_MS = 15_000;

/** Undefined if it gives no list. It stops at the end of its input, so that stays open until it has answered. */
async function listHooks(invocation: Invocation, folder: string): Promise<unknown[] | undefined> {
  const child = startProcess(invocation, ["pipe", "pipe", "ignore"]).on("error", () => {});
  if (!child.stdin || !child.stdout) return undefined;
  const input = child.stdin.on("error", () => {});
  const ask = (method: string, params: object) => input.write(`${JSON.stringify({ id: method, method, params })}\n`);
  const ended = new Promise((resolve) => child.on("exit", resolve).on("error", resolve));
  const lines = createInterface({ input: child.stdout });
  const timer = setTimeout(() => [lines.close(), child.kill("SIGKILL")], PATIENCE_MS);
  let data: unknown;
  ask("initialize", { clientInfo: { name: "envgate", version: "1" } });
  for await (const line of lines) {
    const { id, result } = parseJson(line);
    if (id === "initialize") ask("hooks/list", { cwds: [folder] });
    if (id !== "hooks/list") continue;
    data = dig(result, "data");
    break;
  }
  input.end();
  await ended;
  clearTimeout(timer);
  child.stdout.destroy();
  return Array.isArray(data) ? data.flatMap((it) => asList(dig(it, "hooks"))) : undefined;
}

/** Why this Codex would skip the hook. A runner such as npx is not asked, since it might download. */
export async function codexHookFlaw({ facts, plan }: Launch, supervisor: Supervisor): Promise<string | undefined> {
  const { hook } = plan.scan;
  const [word = "", ...rest] = facts.recognition?.launcher ?? [];
  if (!hook || facts.recognition?.agent.id !== "codex" || rest.length > 0) return undefined;
  const program = findProgram(word, childContext(facts, plan));
  // This runs outside the sandbox, so not a program that a sandboxed agent could have put there.
  if (!program || (facts.profile.sandbox.enabled && isAgentsToChange(facts, program))) return undefined;
  // An empty home keeps the user's files and sign-in out of it.
  const { path: home, dispose } = createLaunchFolder(join(facts.places.cache, "launches"));
  supervisor.defer(dispose);
  const quiet = { "analytics.enabled": false, "features.plugins": false, "features.apps": false };
  const argv = [program, "app-server", ...overrideFlags({ ...quiet, ...hookOverrides(agentContext(facts), hook) })];
  const env = helperEnv(forHelpers(facts).host, "allowlist", { HOME: home, CODEX_HOME: home });
  const hooks = await listHooks({ program, argv, env, cwd: home }, home);
  if (!hooks) return "codex app-server did not say whether it trusts the hook";
  const own = asTable(hooks.find((it) => dig(it, "command") === hook.command));
  return own.enabled && own.trustStatus === "trusted" ? undefined : "this version of codex does not trust the hook";
}
