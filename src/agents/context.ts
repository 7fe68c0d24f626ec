// What an agent's functions take and give. The types of its recipes need these, and `Agent` needs those.
import type { Host } from "../base/host";
import type { PlannedFile } from "../base/planned-file";

/** What an agent's pure functions may know. */
export interface AgentContext {
  /** Its `env` includes what the profile sets, since that is what the agent will see. */
  readonly host: Host;
  /** The agent's own arguments, without any runner in front. */
  readonly args: readonly string[];
  /** The text of one of the user's files, fixed for the launch. */
  readonly read: (path: string) => string | undefined;
  /** A folder's entries, or undefined if it is not a folder. */
  readonly list?: (path: string) => readonly string[] | undefined;
  /** Whether a project's settings may choose where envgate forwards the agent's requests. */
  readonly followsProject?: boolean;
  /** The launch can have no files of its own. */
  readonly isCacheReadOnly?: boolean;
  /** Whether a confined agent could have written this file, which then counts as one of the project's. */
  readonly isAgentWritable?: (path: string) => boolean;
  readonly sha256: (text: string) => string;
}

/** A file or folder that the user names to the agent. */
export interface NamedPath {
  readonly path: string;
  /** `run` is for any word of a command, and `import` for a file of instructions. */
  readonly use: "write" | "read" | "run" | "import";
  readonly reason: string;
  /** The files that lead to it, if no flag names it. It counts only if the agent can change none of them. */
  readonly namedIn?: readonly string[];
}

/** How to ask an agent something, over JSON-RPC on its standard streams. */
export interface AgentQuery {
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** Each is sent once the one before it is answered. */
  readonly requests: readonly { readonly method: string; readonly params: object }[];
}

export interface AgentSetup {
  readonly env?: Readonly<Record<string, string>>;
  readonly args?: readonly string[];
  /** Where among the agent's own arguments those go; the front if left out. */
  readonly argsAt?: number;
  readonly files?: readonly PlannedFile[];
  /** A shell script that need not exist yet. The agent's shell runs it before each command, so `envgate allow` writes it. */
  readonly commandEnvFile?: string | undefined;
  /** Withheld names that its shell unsets before each command, so that no start-up file brings them back. */
  readonly unsetInShell?: readonly string[];
  /** What the agent will do differently in this launch. `run` prints each. */
  readonly warnings?: readonly string[];
  /** Changes a JSON-RPC message on its way to the agent, and says whether it did. */
  readonly rewrite?: (message: Record<string, unknown>) => boolean;
}
