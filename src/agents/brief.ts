// How an agent is given a few lines of instructions for one launch.
import type { AgentContext, AgentSetup } from "./context";

export interface Brief {
  readonly text: string;
  /** Where the recipe's `file` is written. Agents show the model this path, so it changes only with the text. */
  readonly folder: string;
}

export interface BriefInput extends Brief {
  /** A separate home. */
  readonly home: string | undefined;
  /** The value that the agent will get. */
  readonly childValue: (name: string) => string | undefined;
}

export interface BriefSetup extends Pick<AgentSetup, "env" | "args" | "argsAt" | "files" | "rewrite"> {
  /** How many of the arguments from `argsAt` on give way to `args`. */
  readonly replacedArgs?: number;
}

export interface BriefRecipe {
  /** The agent's own flag, variable or setting, as `explain` names it. */
  readonly through: string;
  readonly needsFlags?: boolean;
  /** For an agent that takes instructions only from a file: its path in the brief's folder, and what it holds. */
  readonly file?: { readonly name: string; content(text: string): string };
  /** Whether these arguments are a subcommand that takes no instructions. */
  startsNoSession?(context: AgentContext): boolean;
  /**
   * Adds to the user's own instructions. A string says why that cannot be done in this launch.
   * The context's arguments include those of the agent's `setUp`.
   */
  setUp(context: AgentContext, input: BriefInput): BriefSetup | string;
}

/** The user's own instructions, if there are any, and then the brief. */
export const withBrief = (own: unknown, text: string): string =>
  typeof own === "string" && own !== "" ? `${own}\n\n${text}` : text;
