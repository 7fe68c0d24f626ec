// A cover is a private copy that the command sees in place of a file or folder of the project.

import { basename, dirname, join } from "node:path";
import type { Agent } from "../../../agents/agent";
import { rememberedPermissionFiles } from "../../../agents/remembered-permissions";
import { isUnder } from "../../../base/paths";
import { redactFile } from "../../../credentials/content";
import { isDotenvName } from "../../../policy/detect/dotenv-names";
import { entryAt, MIB } from "../../../system/files";
import { decodeVerbatim, encodeVerbatim } from "../../../system/text";
import { pathIn, walk } from "../../../system/walk";
import type { Layout } from "../layout";
import { bytesOf, type FileState, stateOf, stateWith } from "../project/file-state";
import { worktreeOf } from "../project/git";
import type { EarlierEdits } from "../project/git-config";
import { isSettingsOf, type Role } from "../project/watched-paths";
import { PROTECTED } from "../view/decide";
import { isCopy } from "../view/view";

/** Each costs a few processes at launch. Past these limits a path is read-only or watched. */
const MOST_COVERS = 100;
const MOST_ENTRIES = 1000;
const MOST_BYTES = 32 * MIB;

/** By the path below the cover, such as `/pre-commit`. A cover of one file has it under the empty name. */
export type Files = Record<string, FileState>;

export interface Cover {
  /** It changes when a folder above it is renamed. */
  path: string;
  readonly role: Role;
  readonly kind: "git-config" | "file" | "folder";
  readonly copy: string;
  /** The keys whose secrets the command may see. */
  readonly keep: readonly string[];
  /** What is at the real path was only made to be mounted on. */
  isPlaceholder: boolean;
  /** The real files as the command was last shown them. A difference from this tells who changed a file. */
  readonly base: Files;
  /** The versions that are pending. */
  readonly saved: Record<string, { readonly id: string; readonly signature: string | undefined }>;
  /** Both versions of a git configuration after the last sync. */
  lastSynced?: string;
  /** For a git configuration. */
  earlier?: EarlierEdits;
}

export type PlannedCover = Pick<Cover, "path" | "role" | "kind">;

/** An empty file counts as none, since one may only be there to be mounted on. */
export function filesAt(top: string, { kind }: PlannedCover): Files {
  const files: Files = {};
  function add(path: string): void {
    const state = stateOf(path);
    if (state && (kind === "folder" || state.content !== "")) files[path.slice(top.length)] = state;
  }
  if (kind !== "folder") add(top);
  else
    walk(top, (entry, folder) => {
      // git never runs a sample.
      if (!entry.name.endsWith(".sample")) add(pathIn(folder, entry.name));
      return true;
    });
  return files;
}

/** A file as the command may see it. A folder with a credential gets no cover, but the user may add one. */
export function shownState(
  { path, kind, keep }: Cover,
  state: FileState | undefined,
  name = "",
): FileState | undefined {
  if (!state || (kind === "folder" && !isDotenvName(basename(name)))) return state;
  const bytes = bytesOf(state);
  const text = decodeVerbatim(bytes);
  const redacted = state.isLink ? undefined : redactFile(path + name, text, keep);
  if (!redacted) return undefined;
  return redacted === text ? state : stateWith(state, encodeVerbatim(bytes, redacted).toString("latin1"));
}

function isSmall(folder: string): boolean {
  let [entries, bytes] = [0, 0];
  const isWithinLimits = (): boolean => entries <= MOST_ENTRIES && bytes <= MOST_BYTES;
  const unlisted = walk(folder, ({ name }, parent) => {
    const size = entryAt(pathIn(parent, name))?.size ?? 0;
    entries++;
    bytes += size > MOST_BYTES / 4 || name === ".git" ? Number.POSITIVE_INFINITY : size;
    return isWithinLimits();
  });
  return unlisted.length === 0 && isWithinLimits();
}

/** What the user has hidden, or has named under `sandbox.read` or `sandbox.write`, stays as they asked. */
export function canCover({ view }: Layout, path: string): boolean {
  const rule = view.ruleAt(path);
  const entry = entryAt(path);
  if (!rule || !view.canWrite(dirname(path))) return false;
  if (rule.path === path && rule.action !== "pin" && rule.reason !== PROTECTED && !isCopy(rule)) return false;
  if (!entry?.isDirectory()) return !entry || stateOf(path)?.isLink === false;
  const inner = view.rules.filter((it) => isUnder(path, it.path));
  return inner.every((it) => it.action === "pin" || it.reason === PROTECTED) && isSmall(path);
}

/** The agent here and one in another terminal both save answers in these. So they get a cover even before they exist. */
export const answersFiles = ({ roots: [top = ""] }: Layout, agent: Agent | undefined): string[] =>
  rememberedPermissionFiles.filter(
    (file) => file === agent?.permissionsFile || entryAt(dirname(join(top, file)))?.isDirectory(),
  );

/** `pending` has the paths of the changes that earlier launches left, and that this one is to see. */
export function planCovers(layout: Layout, agent: Agent | undefined, pending: readonly string[]): PlannedCover[] {
  const { project, roots } = layout;
  const [top = ""] = roots;
  const isGitFolder = (folder: string): boolean =>
    project.gitFolders.has(folder) && (/\/\.git(\/|$)/.test(folder) || roots.includes(folder));

  function kindOf(path: string, role: Role): Cover["kind"] | undefined {
    const entry = entryAt(path);
    const isUntracked = project.untracked.includes(path);
    if (role === "git-config") return entry?.isFile() && isGitFolder(dirname(path)) ? role : undefined;
    if (role === "git-hook") {
      const isOwn = basename(path) === "hooks" && isGitFolder(dirname(path));
      if (isOwn && !entry) return entryAt(join(path, "../objects")) && "folder";
      return entry?.isDirectory() &&
        (isOwn || (worktreeOf(project.worktrees, path) === top && !project.gitFolders.has(dirname(path))))
        ? "folder"
        : undefined;
    }
    if (role !== "settings") return undefined;
    // A mount would keep git from removing a worktree or a package, so further down only what is read-only gets one.
    if (!isSettingsOf(top, path) && !project.readOnly.includes(path)) return undefined;
    if (entry) return entry.isDirectory() ? "folder" : isUntracked ? "file" : undefined;
    if (pending.some((it) => isUnder(path, it))) return pending.includes(path) ? "file" : "folder";
    return answersFiles(layout, agent).some((file) => join(top, file) === path) ? "file" : undefined;
  }

  const covers: PlannedCover[] = [];
  for (const [path, role] of Object.entries(project.watched).sort(([a], [b]) => a.length - b.length)) {
    const kind = covers.length < MOST_COVERS && kindOf(path, role);
    if (kind && !covers.some((it) => isUnder(it.path, path)) && canCover(layout, path))
      covers.push({ path, role, kind });
  }
  return covers;
}
