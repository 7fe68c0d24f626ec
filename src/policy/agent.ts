import type { Host } from "./host";

/** What an agent's pure functions may know. */
export interface AgentContext {
  /** Its `env` includes what the profile sets, since that is what the agent will see. */
  readonly host: Host;
  /** The agent's own arguments, without any runner in front. */
  readonly args: readonly string[];
  /** The text of one of the user's files, fixed for the launch. */
  readonly read: (path: string) => string | undefined;
}

/** Files from which an agent takes variables again after envgate has filtered them. */
export interface Reloads {
  /** `.env` files that leave a variable alone if it already holds `filler`. */
  readonly yielding?: { readonly files: readonly string[]; readonly filler: string };
  /** `.env` files that win over the environment. */
  readonly overriding?: readonly string[];
  /** Whether its shell reads the user's start-up files. */
  readonly shellStartup?: boolean;
}

export interface Agent {
  readonly id: string;
  readonly commands: readonly string[];
  readonly packages: readonly string[];
  /** The variable that it sets for its children. */
  readonly marker?: string;
  /** Its plain settings, as names or globs in capitals. */
  readonly settings: readonly string[];
  /** The variables that it signs in with. */
  signIn(context: AgentContext): readonly string[];
  /** The files and folders of a project that configure it, and so can make it run code. */
  readonly projectSettings?: readonly string[];
  /** Where a subscription's sign-in is saved, and the variables that silently win over it. */
  subscription?(context: AgentContext): { readonly file: string; readonly beatenBy: readonly string[] };
  reloads?(context: AgentContext): Reloads;
  /** Flags without which the filter would not hold. */
  filterFlags?(context: AgentContext): readonly string[];
}

export interface Recognition {
  readonly agent: Agent;
  /** The command up to where the agent's own arguments begin. Undefined if no flag can be handed to it. */
  readonly launcher: readonly string[] | undefined;
  readonly args: readonly string[];
}
