import type { Guard } from "./guard/survey";
import type { Mount } from "./mounts";
import type { Project } from "./project/project";

/** What the survey decides, and the plan starts from. */
export interface Layout {
  readonly bubblewrap: string;
  /** PATH without the folders that the agent can write. */
  readonly trustedPath: string;
  /** The project, and the repository of a linked worktree. */
  readonly roots: readonly string[];
  readonly mounts: readonly Mount[];
  readonly project: Project;
  /** Undefined in a sandbox with a home of its own. */
  readonly guard?: Guard;
  /** Where envgate's cache and state folders really are, since their names may hold links. */
  readonly realFolders: Readonly<Record<string, string>>;
}
