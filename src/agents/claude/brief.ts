import { type BriefRecipe, withBrief } from "../brief";
import { afterLastFlag, flagValues } from "../shared/flags";
import { firstFlagAt, startsNoSession } from "./subcommands";

const FLAG = "--append-system-prompt";

/** These ask no model on this machine, so a brief would reach nobody. */
const MANAGEMENT = ["auto-mode", "doctor", "mcp", "plugin", "plugins", "ultrareview"];

export const claudeBrief: BriefRecipe = {
  through: FLAG,
  needsFlags: true,
  startsNoSession: (context) => startsNoSession(context) || MANAGEMENT.includes(context.args[0] ?? ""),
  setUp(context, { text }) {
    if (firstFlagAt(context) > 0 || context.args[0] === "agents") return `claude ${context.args[0]} takes no ${FLAG}`;
    // The last of these flags wins, so it repeats the user's own text.
    const own = flagValues(context, FLAG).at(-1);
    return { args: [FLAG, withBrief(own, text)], argsAt: afterLastFlag(context, FLAG) };
  },
};
