import { UserError } from "../base/errors";
import { didYouMean } from "../base/spelling";
import type { Agent } from "./agent";
import { aider } from "./aider";
import { amp } from "./amp";
import { auggie } from "./auggie";
import { claude } from "./claude";
import { claudeAcp } from "./claude/acp";
import { cline } from "./cline";
import { codex } from "./codex";
import { codexAcp } from "./codex/acp";
import { continueCli } from "./continue";
import { copilot } from "./copilot";
import { crush } from "./crush";
import { cursor } from "./cursor";
import { droid } from "./droid";
import { gemini } from "./gemini";
import { goose } from "./goose";
import { hermes } from "./hermes";
import { kimi } from "./kimi";
import { kiro } from "./kiro";
import { opencode } from "./opencode";
import { openhands } from "./openhands";
import { pi } from "./pi";
import { qwen } from "./qwen";
import { vibe } from "./vibe";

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
  codexAcp,
  pi,
  continueCli,
  cline,
  droid,
  auggie,
  crush,
  goose,
  kiro,
  openhands,
  vibe,
];

export const AGENT_IDS = AGENTS.map((agent) => agent.id);

/** The variables that move an agent's home or name its settings. */
export const AGENT_HOME_VARIABLES = AGENTS.flatMap(({ homes = {}, settingsVariables = [] }) => [
  ...Object.keys(homes),
  ...settingsVariables,
]);

/** Every variable of an agent's that a guard recipe reads. None holds a secret. */
export const AGENT_GUARD_VARIABLES = [...AGENT_HOME_VARIABLES, ...AGENTS.flatMap((it) => it.guardVariables ?? [])];

/** The agents' own variables that name certificates to trust. */
export const AGENT_CERTIFICATE_VARIABLES = AGENTS.flatMap((agent) => agent.certificateVariables ?? []);

/** The agent that setup's trial launch stands in for. It speaks Anthropic's API, and the broker needs no flag for it. */
export const TRIAL_AGENT = { id: claude.id, keyVariable: "ANTHROPIC_API_KEY", baseUrlVariable: "ANTHROPIC_BASE_URL" };

export function agentById(id: string): Agent {
  const agent = AGENTS.find((it) => it.id === id);
  if (agent) return agent;
  throw new UserError(
    `there is no agent "${id}".${didYouMean(id, AGENT_IDS)}`,
    `The agents are ${AGENT_IDS.join(", ")}.`,
  );
}
