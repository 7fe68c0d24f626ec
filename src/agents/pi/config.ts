// Reading Pi's own files.
import { asTable, parseJson, type Table } from "../../base/data";
import { expandPath } from "../../base/host";
import type { AgentContext } from "../agent";
import { flagValues } from "../shared/flags";
import { PROVIDER_KEYS, referencedKey } from "../shared/providers";
import { joinPath, userFile } from "../shared/user-files";

/** These win over ANTHROPIC_API_KEY. */
export const ANTHROPIC_TOKENS = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_OAUTH_TOKEN"];

const OWN_KEYS = [
  "AI_GATEWAY_API_KEY",
  "BASETEN_API_KEY",
  "KIMI_API_KEY",
  "MINIMAX_API_KEY",
  "OPENCODE_API_KEY",
  "ZAI_API_KEY",
];

export function piFile(context: AgentContext, name: string): string {
  const { host } = context;
  const named = flagValues(context, "--agent-dir").at(-1);
  if (named) return joinPath(context, expandPath(host, named, host.cwd), name);
  return userFile(context, "PI_CODING_AGENT_DIR", ".pi/agent", name);
}

export const piJson = (context: AgentContext, name: string): Table => parseJson(context.read(piFile(context, name)));

export const userProviders = (context: AgentContext): Table => asTable(piJson(context, "models.json").providers);

export function signIn(context: AgentContext): string[] {
  const named = Object.values(userProviders(context)).flatMap((provider) => referencedKey(asTable(provider).apiKey));
  return [...new Set([...ANTHROPIC_TOKENS, ...OWN_KEYS, ...PROVIDER_KEYS, ...named])];
}
