import type { BriefRecipe } from "../brief";
import { hasFlag } from "../shared/flags";

const FOLDERS = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS";
const SWITCH_OFF = "--no-custom-instructions";

export const copilotBrief: BriefRecipe = {
  through: FOLDERS,
  file: { name: ".github/instructions/envgate.instructions.md", content: (text) => `${text}\n` },
  setUp(context, { folder, childValue }) {
    if (hasFlag(context, SWITCH_OFF)) return `${SWITCH_OFF} turns off copilot's only way to take it`;
    if (folder.includes(",")) return `${FOLDERS} cannot name envgate's cache, whose path has a comma`;
    return { env: { [FOLDERS]: [childValue(FOLDERS), folder].filter(Boolean).join(",") } };
  },
};
