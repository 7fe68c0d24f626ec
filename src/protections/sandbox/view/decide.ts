// Turns the inventory and the settings into the view's rules. It is pure. Each step adds only what changes the outcome
// of the steps before it. The sandbox is the same as the guard, with no inventory of a home.
import { basename, dirname } from "node:path";
import { isUnder, isUnderAny, pathAndFoldersAbove } from "../../../base/paths";
import type { CredentialFile } from "../../../credentials/file";
import type { HomePath } from "../../../credentials/home";
import { isDotenvFile } from "../../../credentials/project";
import { isDotenvName } from "../../../policy/detect/dotenv-names";
import { type Action, isCopy, type Rule, View } from "./view";

/** The launched agent's own files. */
export interface AgentRules {
  /** They apply only where the home's overlay shows the folder. */
  readonly inOverlay: readonly Rule[];
  /** The folders in which it must be able to write, even if they are hidden or missing. */
  readonly folders: readonly string[];
  readonly mounted: readonly Rule[];
}

/** Every path is real. */
export interface ViewInput {
  readonly system: readonly string[];
  /** By `HOME` and by the account. */
  readonly homes: readonly string[];
  /** The project, and then the repository of a linked worktree. */
  readonly roots: readonly string[];
  readonly settings: Readonly<Record<"read" | "write" | "hide", readonly string[]>>;
  /** The folders under `read` and `write` that are no program's own. Their credentials stay covered. */
  readonly searched: readonly string[];
  /** What the user names to the agent. Its credentials stay covered. The writable ones are among the roots too. */
  readonly byName?: readonly Rule[];
  /** envgate's own folders, the profile's secret files and the system's secrets. */
  readonly alwaysHidden: readonly string[];
  /** Undefined for a sandbox with a home of its own. */
  readonly guard?: { readonly home: string; readonly paths: readonly HomePath[]; readonly agent?: AgentRules };
  readonly files: readonly CredentialFile[];
  /** What can stand in for a file. Undefined if nothing can. It keeps the passed keys, unless `keepsNoKey`. */
  copyOf(file: CredentialFile, keepsNoKey?: boolean): Pick<Rule, "action" | "content" | "editable"> | undefined;
  /** What programs need from outside the system and the project. */
  readonly programs: readonly string[];
  /** The files that git and the shell read at their start. */
  readonly startupFiles: readonly string[];
  /** More to hide unless it is named in the settings, with the reason. */
  readonly moreHidden: readonly (readonly [path: string, reason: string])[];
  /** What would run outside if the command changed it. */
  readonly readOnly: readonly string[];
  /** What could run outside, and is checked at exit. */
  readonly watched?: readonly string[];
  /** The links by which programs reach these paths. */
  readonly links: readonly { readonly path: string; readonly target: string }[];
}

export const PROTECTED = "a change there would run outside";

const REASONS: Record<Exclude<HomePath["kind"], "searched"> | CredentialFile["verdict"], string> = {
  private: "it is private, or lies beside a secret",
  unrelated: "the project does not need it",
  "too-large": "it is too large to search for secrets",
  missing: "a credential may be saved there",
  secret: "it is a credential",
  mixed: "it holds a secret",
  unsearchable: "it cannot be searched for secrets",
  clean: "a separate home gets no .env file",
};

const outermostFirst = (paths: readonly string[]): string[] => [...new Set(paths)].sort((a, b) => a.length - b.length);

class ViewBuilder extends View {
  readonly #hidden: readonly string[];
  readonly #named: readonly string[];
  readonly #private: ReadonlySet<string>;
  /** The named files, and programs' own folders. */
  readonly #shownAsTheyAre: readonly string[];

  constructor(readonly input: ViewInput) {
    super();
    const { alwaysHidden, settings, guard } = input;
    const pathsOf = (kind: HomePath["kind"]): string[] =>
      guard?.paths.filter((it) => it.kind === kind).map(({ path }) => path) ?? [];
    this.#hidden = [...alwaysHidden, ...settings.hide];
    this.#named = [...settings.read, ...settings.write];
    this.#private = new Set(pathsOf("private"));
    this.#shownAsTheyAre = this.#named.filter((path) => !input.searched.includes(path) && !this.#holdsHome(path));
  }

  #holdsHome = (path: string): boolean => this.input.homes.some((home) => isUnder(path, home));

  /** A rule for such a path would outlast the folder's, and show its name or its copy. */
  #isInFolderToHide = (path: string): boolean =>
    this.#hidden.some((it) => isUnder(it, dirname(path)) && isUnder(this.ruleAt(path)?.path ?? it, it));

  #isPrivate = (path: string): boolean =>
    isUnderAny(this.#hidden, path) || pathAndFoldersAbove(path).some((it) => this.#private.has(it));

  #set(paths: readonly string[], action: Action, reason: string): void {
    for (const path of paths) this.add({ path, action, reason });
  }

  #show(paths: readonly string[], reason: string): void {
    for (const path of outermostFirst(paths)) if (!this.canRead(path)) this.add({ path, action: "read", reason });
  }

  #hide(rule: Omit<Rule, "action">): void {
    const current = this.ruleAt(rule.path);
    const isShown = current && (this.canRead(rule.path) || isCopy(current) || current.isMissing);
    if (!isShown || current.action === "hide" || this.#isInFolderToHide(rule.path)) return;
    // What is moved beside the project would otherwise be lost at exit.
    const holdsProject = this.input.roots.some((root) => isUnder(rule.path, root));
    this.add({ ...rule, action: "hide", ...(holdsProject && { refuses: "writes" }) });
  }

  showSystemAndChosen(): void {
    const { system, homes, guard, roots, settings } = this.input;
    this.#set(["/tmp", "/var/tmp"], "scratch", "a private temporary folder");
    this.#show(system, "part of the system");
    if (guard) this.add({ path: guard.home, action: "overlay", reason: "your home" });
    const toRead = settings.read.filter((path) => !isUnderAny(this.#hidden, path));
    this.#set(toRead, "read", "under sandbox.read, or a passed variable names it");
    this.#set(settings.write, "write", "under sandbox.write");
    this.#set(roots, "write", "the project");
    for (const rule of this.input.byName ?? []) if (rule.action === "write") this.add(rule);
    // A home can lie in a folder that is shown, such as /opt.
    for (const path of homes) if (this.ruleAt(path)?.path !== path) this.#hide({ path, reason: "your home" });
  }

  arrangeHome({ paths, agent }: NonNullable<ViewInput["guard"]>): void {
    const chosen = [...this.input.roots, ...this.#shownAsTheyAre];
    const ofAgent = (agent?.inOverlay ?? []).filter(({ action }) => action === "hide");
    for (const entry of [...paths, ...ofAgent].sort((a, b) => a.path.length - b.path.length)) {
      const { path } = entry;
      const isInOverlay = this.ruleAt(path)?.action === "overlay";
      if (!("kind" in entry)) {
        if (isInOverlay) this.#hide(entry);
      } else if (entry.kind === "searched") {
        if (!this.canRead(path) && !this.#isPrivate(path))
          this.add({ path, action: "overlay", reason: "tools use it" });
      } else {
        const isChosen = isUnderAny(chosen, path) || this.#named.includes(path);
        if (isInOverlay || (entry.kind === "private" && !isChosen))
          this.#hide({ path, reason: REASONS[entry.kind], isMissing: entry.kind === "missing" });
      }
    }
  }

  arrangeAgent({ inOverlay, folders, mounted }: AgentRules): void {
    const isAllowed = ({ path }: { path: string }): boolean => !isUnderAny(this.#hidden, path);
    for (const path of folders) {
      if (isAllowed({ path }) && this.ruleAt(path)?.action === "hide")
        this.add({ path, action: "overlay", reason: "the agent's folder", isMissing: true });
    }
    for (const rule of inOverlay.filter(isAllowed))
      if (rule.action !== "hide" && this.isInOverlay(rule.path)) this.add(rule);
    for (const rule of mounted) if (rule.action === "hide" || isAllowed(rule)) this.add(rule);
  }

  showNeeded(): void {
    const { programs, startupFiles } = this.input;
    const isAllowed = (path: string): boolean => !this.#holdsHome(path) && !isUnderAny(this.#hidden, path);
    // What the inventory has hidden or replaced by its own name stays so.
    const isOpen = (path: string): boolean => !this.#private.has(path) && this.ruleAt(path)?.action !== "redact";
    this.#show(programs.filter(isAllowed).filter(isOpen), "a program needs it");
    this.#show(
      startupFiles.filter((path) => isAllowed(path) && !this.#isPrivate(path)),
      "git or your shell reads it",
    );
    const byName = [...(this.input.byName ?? [])].sort((a, b) => a.path.length - b.path.length);
    for (const { path, reason } of byName)
      if (isAllowed(path) && (!this.#isPrivate(path) || (path.endsWith(".md") && isOpen(path))))
        this.#show([path], reason);
  }

  #cover(path: string, file: CredentialFile): void {
    const copy = this.input.copyOf(file);
    const reason = REASONS[file.verdict];
    const { readOnly, watched = [] } = this.input;
    const mayEdit = this.canWrite(path) && !isUnderAny(readOnly, path) && !isUnderAny(watched, path);
    if (!copy) this.#hide({ path, reason });
    else if (this.canRead(path) && !this.#isInFolderToHide(path))
      this.add({ path, reason, ...copy, editable: mayEdit ? copy.editable : undefined });
  }

  coverCredentials(): void {
    const { files, guard, roots, startupFiles } = this.input;
    // A link's name tells the format better than its target's, and the first copy stays.
    const isLink = (file: CredentialFile): number => Number(file.source === "home" && file.path !== file.real);
    for (const file of [...files].sort((a, b) => isLink(b) - isLink(a))) {
      const { path, real, source, verdict } = file;
      const isChosen = source === "home" && isUnderAny(this.#shownAsTheyAre, real) && !isUnderAny(roots, real);
      if (isChosen || this.#named.includes(real)) continue;
      const isSecret = verdict !== "clean" || (!guard && isDotenvFile(file));
      // A link in the home can lead to any binary file of the system's.
      const isLinkOnly = source === "home" && verdict === "unsearchable" && path !== real;
      const isTargetShown = this.canRead(real) || this.ruleAt(real)?.path === real;
      if (isSecret && !isLinkOnly && isTargetShown) this.#cover(real, file);
      if (guard && path !== real && isDotenvFile(file) && isUnderAny(roots, path)) this.#copyLinkedDotenv(file);
      if (path === real || source !== "home" || !this.isInOverlay(path)) continue;
      // A start-up file may look for others beside its real path, so its link stays.
      if (startupFiles.includes(real) && this.ruleAt(real)?.action === "redact") continue;
      // A dotfile manager links to files in a repository, which stays hidden. The link is replaced by a copy.
      if (this.#isPrivate(real)) this.#hide({ path, reason: REASONS.private });
      else if (isSecret) this.#cover(path, file);
      else if (!this.canRead(real) && this.canRead(path)) this.#copyLinkedFile(file);
    }
  }

  /** The agent could have made the link, so it opens only another `.env` file, and none of its secrets. */
  #copyLinkedDotenv(file: CredentialFile): void {
    const { real } = file;
    const isShown = this.canRead(real) || this.ruleAt(real)?.action === "redact";
    if (isShown || isUnderAny(this.#hidden, real) || !isDotenvName(basename(real))) return;
    const copy = this.input.copyOf(file, true);
    if (copy) this.add({ path: real, reason: "a .env file of the project links to it", ...copy, editable: undefined });
  }

  #copyLinkedFile(file: CredentialFile): void {
    const copy = this.input.copyOf(file);
    if (copy) this.add({ path: file.path, reason: "it is a link into a hidden folder", ...copy, editable: undefined });
  }

  hideTheRest(): void {
    const { alwaysHidden, settings, moreHidden, roots } = this.input;
    const [project = ""] = roots;
    for (const path of outermostFirst(this.#hidden))
      this.#hide({
        path,
        reason: alwaysHidden.includes(path) ? "envgate's or the system's own" : "under sandbox.hide",
      });
    for (const [path, reason] of moreHidden)
      if (!this.#named.includes(path) && !isUnder(path, project)) this.#hide({ path, reason });

    const around = this.ruleAt(dirname(project));
    if (roots.length > 0 && around?.action === "scratch" && around.path !== dirname(project))
      this.add({ path: dirname(project), action: "hide", reason: "the folder round the project", refuses: "writes" });
    // An empty folder would look to git as if its files were deleted.
    const inner = [...alwaysHidden, ...this.rules.map(({ path }) => path)];
    for (const path of settings.hide.filter((it) => isUnderAny(roots, it))) {
      const rule = this.ruleAt(path);
      const isNeededInside = inner.some((it) => it !== path && isUnder(path, it) && this.ruleAt(it)?.action !== "hide");
      const holdsOwnFolder = alwaysHidden.some((it) => isUnder(path, it));
      if (rule?.path === path && !isNeededInside && !holdsOwnFolder) this.add({ ...rule, refuses: "entry" });
    }
  }

  protectFromWrites(): void {
    const { readOnly, roots, settings } = this.input;
    const toProtect = readOnly.filter((path) => !roots.includes(path) && !settings.write.includes(path));
    for (const path of outermostFirst(toProtect))
      if (this.canWrite(path)) this.add({ path, action: "read", reason: PROTECTED });
    // A folder that could be renamed would take what is mounted inside it along, and leave its name free.
    const above = [...readOnly, ...settings.read, ...this.#hidden].flatMap((it) => pathAndFoldersAbove(it).slice(1));
    for (const path of outermostFirst(above)) {
      if (this.canWrite(path) && this.ruleAt(path)?.path !== path)
        this.add({ path, action: "pin", reason: "something in it is protected" });
    }
  }

  restoreLinks(): void {
    for (const { path, target } of this.input.links) {
      const rule = this.ruleAt(path);
      const isThere = this.canRead(path) || rule?.path === path;
      if (!isThere && !isUnderAny(this.#hidden, path))
        this.add({ path, action: "link", source: target, reason: "programs know a folder by this name" });
    }
  }
}

export function decideView(input: ViewInput): Rule[] {
  const view = new ViewBuilder(input);
  view.showSystemAndChosen();
  if (input.guard) view.arrangeHome(input.guard);
  view.showNeeded();
  view.coverCredentials();
  if (input.guard?.agent) view.arrangeAgent(input.guard.agent);
  view.hideTheRest();
  view.protectFromWrites();
  view.restoreLinks();
  return view.rules;
}
