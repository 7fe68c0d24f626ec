import { UserError } from "../base/errors";
import { didYouMean } from "../base/spelling";
import type { Agent } from "./agent";
import { aider } from "./aider";
import { amp } from "./amp";
import { claude } from "./claude";
import { claudeAcp } from "./claude/acp";
import { codex } from "./codex";
import { copilot } from "./copilot";
import { cursor } from "./cursor";
import { gemini } from "./gemini";
import { hermes } from "./hermes";
import { kimi } from "./kimi";
import { opencode } from "./opencode";
import { qwen } from "./qwen";

export const AGENTS: readonly Agent[] = [
  claude,
  claudeAcp,
  codex,
  gemini,
  opencode,
  qwen,
  copilot,
  kimi,
  hermes,
  aider,
  cursor,
  amp,
];

export const AGENT_IDS = AGENTS.map((agent) => agent.id);

/** The variables that move an agent's home or name its settings. */
export const AGENT_HOME_VARIABLES = AGENTS.flatMap(({ homes = {}, settingsVariables = [] }) => [
  ...Object.keys(homes),
  ...settingsVariables,
]);

export function agentById(id: string): Agent {
  const agent = AGENTS.find((it) => it.id === id);
  if (agent) return agent;
  throw new UserError(
    `there is no agent "${id}".${didYouMean(id, AGENT_IDS)}`,
    `The agents are ${AGENT_IDS.join(", ")}.`,
  );
}
