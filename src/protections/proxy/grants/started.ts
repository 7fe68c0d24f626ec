import type { GitSetting } from "../../../system/git";
import type { GithubAccount } from "./github/tokens";
import type { Remote } from "./remotes";

/** What a real launch found for the grants. */
export interface Started {
  readonly nonce: string;
  /** The grants that the rest was found for. */
  readonly grants?: readonly string[];
  readonly remotes?: readonly Remote[];
  readonly gitSettings?: readonly GitSetting[];
  readonly accounts?: readonly GithubAccount[];
  readonly sshHosts?: readonly string[];
  /** The socket that a confined command has in place of the ssh-agent's. */
  readonly agentRelay?: string;
  readonly signSocket?: string;
}
