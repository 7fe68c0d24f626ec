import type { Agent, AgentContext, Recognition } from "./agent";
import type { Preparation } from "./environment";
import type { UserError } from "./errors";
import { pathsOf } from "./host";
import type { ReloadedFile } from "./reloads";
import type { Layout } from "./sandbox";
import type { Secret } from "./secret";

/** What the user must hear. Each step of the plan adds to it. */
export interface Said {
  readonly warnings: string[];
  readonly refusals: UserError[];
}

/** Everything that the plan depends on, and that is known without running anything. */
export interface LaunchFacts extends Preparation, Readonly<Said> {
  readonly command: readonly string[];
  readonly agents: readonly Agent[];
  readonly recognition: Recognition | undefined;
  /** The agent that the command resembles without being it. */
  readonly lookalike: string | undefined;
  /** What the sandbox shows and hides, if it is on. */
  readonly layout?: Layout;
  readonly reloaded: readonly ReloadedFile[];
  /** envgate's own folders. */
  readonly places: { readonly cache: string; readonly state: string };
  readonly read: AgentContext["read"];
  readonly sha256: AgentContext["sha256"];
  /** How to start envgate's hook and MCP helper. */
  readonly self: { readonly node: string; readonly dist: string };
  /** A folder's entries, or undefined if it is not a folder. Fixed for the launch, as `read` is. */
  readonly list: (path: string) => readonly string[] | undefined;
}

export interface GitEntry {
  readonly key: string;
  readonly value: string;
}

/** What exists only once a launch is under way. Without them the plan has stand-ins, which is all `explain` needs. */
export interface Provisions {
  readonly launchId?: string;
  readonly secrets?: ReadonlyMap<string, Secret>;
  /** Private to this launch, and removed with it. */
  readonly folder?: string;
  /** Where the supervisor listens for its hook and its MCP helper. */
  readonly socket?: string;
  readonly capability?: Secret;
  readonly broker?: { readonly origin: string; readonly nonce: string };
  /** What git resolves for this project, in its order. */
  readonly git?: readonly GitEntry[];
}

export const launchFolder = ({ host, places }: LaunchFacts, { folder }: Provisions): string =>
  folder ?? pathsOf(host).join(places.cache, "launches", "pending");
