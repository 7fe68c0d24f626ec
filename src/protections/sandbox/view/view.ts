// What the command sees of the file system, as a list of rules. The rule with the longest path above a file decides.
import { dirname } from "node:path";
import { pathAndFoldersAbove } from "../../../base/paths";
import type { ChildEnv } from "../../../policy/env-builder";
import type { Redaction } from "../edits/withheld";

/**
 * - `write`, `read`: the real file or folder.
 * - `pin`: as `write`, for a folder that must not be renamed.
 * - `overlay`: the real folder, with writes that never reach it.
 * - `scratch`: an empty private folder.
 * - `redact`: a copy of the file without its secrets. `copy` is one from which nothing had to be taken.
 * - `hide`: absent, or else empty.
 * - `link`: a symbolic link. It decides nothing by itself.
 */
export type Action = "write" | "read" | "pin" | "overlay" | "scratch" | "redact" | "copy" | "hide" | "link";

export interface Rule {
  /** No folder in it is a link. */
  readonly path: string;
  readonly action: Action;
  readonly reason: string;
  /** What a link says, or the path that is shown in place of the real one. */
  readonly source?: string;
  /** A copy's bytes. If there are none, the file is absent. */
  readonly content?: (env: ChildEnv) => Buffer | string | undefined;
  /** The copy is writable, and its edits are merged into the real file. */
  readonly editable?: Redaction | undefined;
  /** Nothing is at the real path. The rule keeps it so if something appears there. */
  readonly isMissing?: boolean;
  /** For a hidden folder, what fails in it. Otherwise writes there may seem to succeed. */
  readonly refuses?: "writes" | "entry";
}

/** The reason of the rules for the files that envgate makes for a launch. */
export const LAUNCHS_OWN = "this launch's own";

export const isCopy = ({ action }: Rule): boolean => action === "redact" || action === "copy";

export class View {
  readonly #byPath = new Map<string, Rule>();
  readonly #links = new Map<string, Rule>();

  constructor(rules: readonly Rule[] = []) {
    for (const rule of rules) this.add(rule);
  }

  /** It replaces an earlier rule for the same path. */
  add(rule: Rule): void {
    (rule.action === "link" ? this.#links : this.#byPath).set(rule.path, rule);
  }

  /** In the order in which they are applied: a folder before what is in it. */
  get rules(): Rule[] {
    return [...this.#byPath.values(), ...this.#links.values()].sort((a, b) => a.path.length - b.path.length);
  }

  /** The rule that decides what is at a path. With none, nothing is there. */
  ruleAt(path: string): Rule | undefined {
    for (const above of pathAndFoldersAbove(path)) if (this.#byPath.has(above)) return this.#byPath.get(above);
    return undefined;
  }

  /** Whether the command can read all that is really there. */
  canRead(path: string): boolean {
    const rule = this.ruleAt(path);
    if (!rule || rule.source !== undefined || rule.isMissing) return false;
    return ["write", "read", "pin", "overlay", "copy"].includes(rule.action);
  }

  /** Whether the command's writes reach the real path. */
  canWrite(path: string): boolean {
    const rule = this.ruleAt(path);
    return rule?.source === undefined && (rule?.action === "write" || rule?.action === "pin");
  }

  /** Whether the path is an entry of a folder that has an overlay. */
  isInOverlay(path: string): boolean {
    return this.ruleAt(dirname(path))?.action === "overlay";
  }

  /** A file in an overlay is hidden or replaced in the overlay's upper folder, which costs no mount. */
  needsMount(rule: Rule): boolean {
    const fitsOverlay = isCopy(rule) || rule.action === "link" || (rule.action === "hide" && !rule.refuses);
    return !(fitsOverlay && this.isInOverlay(rule.path));
  }
}
