import type { AgentContext } from "../agent";
import { type BriefRecipe, withBrief } from "../brief";
import { afterLastFlag, flagValues, operands } from "../shared/flags";

const FLAG = "--append-system-prompt";

/** Each of these rejects the flag. */
const MANAGEMENT = ["auth", "board", "extensions", "hook", "hooks", "mcp", "sandbox", "sessions", "update"];
const WITH_OWN_SESSIONS = ["channel", "review", "serve"];

const subcommandOf = (context: AgentContext): string => operands(context, ["-p", "--prompt", "-i", "--proxy"])[0] ?? "";

export const qwenBrief: BriefRecipe = {
  through: FLAG,
  needsFlags: true,
  startsNoSession: (context) => MANAGEMENT.includes(subcommandOf(context)),
  setUp(context, { text }) {
    const subcommand = subcommandOf(context);
    if (WITH_OWN_SESSIONS.includes(subcommand)) return `qwen ${subcommand} takes no ${FLAG}`;
    // Qwen expects this flag once, so the user's own is extended in place.
    const own = flagValues(context, FLAG).at(-1);
    const end = afterLastFlag(context, FLAG);
    const replacedArgs = own === undefined ? 0 : context.args[end - 2] === FLAG ? 2 : 1;
    return { args: [`${FLAG}=${withBrief(own, text)}`], argsAt: end - replacedArgs, replacedArgs };
  },
};
