import type { BriefRecipe } from "./brief";
import { copilotBrief } from "./brief-copilot";
import { claudeBrief } from "./claude/brief";
import { claudeAcpBrief } from "./claude/brief-acp";
import { codexBrief } from "./codex/brief";
import { geminiBrief } from "./gemini/brief";
import { opencodeBrief } from "./opencode/brief";
import { qwenBrief } from "./qwen/brief";

/** By agent id. envgate knows no way to brief the others. */
export const BRIEF_RECIPES: Readonly<Record<string, BriefRecipe | undefined>> = {
  claude: claudeBrief,
  "claude-acp": claudeAcpBrief,
  codex: codexBrief,
  gemini: geminiBrief,
  opencode: opencodeBrief,
  qwen: qwenBrief,
  copilot: copilotBrief,
};
