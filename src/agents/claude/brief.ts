import { type BriefRecipe, withBrief } from "../brief";
import { afterLastFlag, flagValues } from "../shared/flags";
import { asksNoModel, firstFlagAt } from "./subcommands";

const FLAG = "--append-system-prompt";

export const claudeBrief: BriefRecipe = {
  through: FLAG,
  needsFlags: true,
  startsNoSession: asksNoModel,
  setUp(context, { text }) {
    if (firstFlagAt(context) > 0 || context.args[0] === "agents") return `claude ${context.args[0]} takes no ${FLAG}`;
    // The last of these flags wins, so it repeats the user's own text.
    const own = flagValues(context, FLAG).at(-1);
    return { args: [FLAG, withBrief(own, text)], argsAt: afterLastFlag(context, FLAG) };
  },
};
