import type { Agent, AgentContext, Recognition } from "../agents/agent";
import type { UserError } from "../base/errors";
import { pathsOf } from "../base/host";
import type { Secret } from "../base/secret";
import type { ProfileContext } from "../policy/environment";
import type { ReloadedFile } from "../policy/reloads";
import type { Layout } from "./sandbox/plan";

/** What the user must hear. Each step of the plan adds to it. */
export interface Diagnostics {
  readonly warnings: string[];
  readonly refusals: UserError[];
}

/** Everything that the plan depends on, and that is known without running anything. */
export interface LaunchFacts extends ProfileContext, Readonly<Diagnostics> {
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
export interface Resources {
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

export const launchFolder = ({ host, places }: LaunchFacts, { folder }: Resources): string =>
  folder ?? pathsOf(host).join(places.cache, "launches", "pending");
