// Carries what `envgate allow` has changed into the running sandbox. The new survey has seen what the agent did since
// the start, so only its rules at and below a changed path are used.
import { dirname } from "node:path";
import type { Allowance } from "../../allow/store";
import { UserError } from "../../base/errors";
import { isUnder, isUnderAny } from "../../base/paths";
import { judge } from "../../credentials/file";
import { emptyEnv } from "../../policy/env-builder";
import { entryAt, MIB, tryReadText } from "../../system/files";
import type { LaunchContext } from "../launch-context";
import type { Change } from "../protection";
import { namedFilesOf } from "./granted-files";
import type { Layout } from "./layout";
import { realPaths } from "./links";
import { mountsFor } from "./mounts";
import type { SandboxPlan } from "./plan";
import { passedNames } from "./project/passed-keys";
import { type RunningSandbox, runningSandbox } from "./running";
import { copyOf } from "./survey";
import { isCover, isReal, subtreeAt } from "./view/subtree";
import { isCopy, type Rule, View } from "./view/view";

class SandboxUpdater {
  /** What the command sees now. */
  #view: View;
  /** The paths that have been replaced. */
  readonly #replaced = new Set<string>();

  constructor(
    readonly sandbox: RunningSandbox,
    readonly launch: LaunchContext,
  ) {
    this.#view = sandbox.view;
  }

  /** Whether unmounting leaves the right thing. Over a real folder, a rename may have dropped the cover beneath. */
  #canTakeBack(path: string, next: View): boolean {
    const first = this.sandbox.view;
    const related = [...this.#replaced].filter((it) => isUnder(it, path) || isUnder(path, it));
    const rules = [first.ruleAt(dirname(path)), first.ruleAt(path), next.ruleAt(path)];
    return related.length === 1 && related[0] === path && !rules.some(isReal);
  }

  async #replace(path: string, next: View): Promise<void> {
    const { layout, view: first, mounts: live, edits, covers } = this.sandbox;
    const { rules, kept } = subtreeAt(path, this.#view, next, layout.roots);
    if (!live || !covers) {
      if (rules[0]?.action === this.#view.ruleAt(path)?.action || !(next.canRead(path) || first.canRead(path))) return;
      throw new UserError("mounts cannot change during a launch here.", "");
    }
    const isChanged = (it: string): boolean => isUnder(path, it) && !isUnderAny(kept, it);
    const others = this.#view.rules.filter((rule) => !isChanged(rule.path));
    if (this.#canTakeBack(path, next)) {
      await live.restore(path);
      this.#replaced.delete(path);
      this.#view = new View([...others, ...first.rules.filter((rule) => isChanged(rule.path))]);
      covers.replace(isChanged, [], this.#view);
      return;
    }
    const mounts = mountsFor(new View(rules), emptyEnv(), this.launch.folder(), new Map());
    const writable = mounts.map((mount) => (mount.editable ? { ...mount, kind: "write" as const } : mount));
    await live.replace(path, writable, kept);
    this.#replaced.add(path);
    this.#view = new View([...others, ...rules]);
    edits.replace(isChanged, mounts);
    covers.replace(isChanged, mounts, this.#view);
  }

  async path(path: string, next: View): Promise<void> {
    // The project's folders are open already, and their covers stay as they are.
    const isOpen = isUnderAny(this.sandbox.layout.roots, path) && this.#view.canWrite(path) && next.canRead(path);
    if (!(isOpen && entryAt(path)?.isDirectory())) await this.#replace(path, next);
  }

  /** The rule for a file that has a cover now. It keeps one even if the agent has committed it since. */
  #coverFor(path: string, next: View): Rule {
    const rule = next.ruleAt(path);
    if (rule?.path === path && isCover(rule)) return { ...rule, editable: undefined };
    const copy = copyOf(this.launch.facts, { path, real: path, readAs: path, verdict: judge(path), source: "project" });
    return { path, action: "hide", reason: "it holds a secret", ...copy, editable: undefined };
  }

  async variable(name: string, next: View): Promise<void> {
    const { layout, edits } = this.sandbox;
    const { facts } = this.launch;
    edits.keep(passedNames(facts.profile));
    const { inOverlay = [], mounted = [] } = layout.guard?.agent?.rules ?? {};
    const ofAgent = [...inOverlay, ...mounted].map(({ path }) => path);
    const now = this.#view;
    const inProject = next.rules.filter(({ path }) => isUnderAny(layout.roots, path));
    const added = inProject.filter(({ path }) => now.ruleAt(path)?.path === path || now.canRead(path));
    for (const path of new Set([...now.rules, ...added].filter(isCopy).map((rule) => rule.path))) {
      if (edits.has(path) || ofAgent.includes(path) || !tryReadText(path, MIB)?.includes(name)) continue;
      const rule = this.#coverFor(path, next);
      const [before, after] = [now.ruleAt(path), rule].map((it) => String(it?.content?.(emptyEnv())));
      if (before !== after) await this.#replace(path, new View([rule]));
    }
    const files = namedFilesOf(facts).filter(({ variable }) => variable === name);
    for (const path of realPaths(files.map((file) => file.path)))
      if (next.canRead(path) !== this.#view.canRead(path)) await this.#replace(path, next);
  }

  async apply({ kind, value }: Allowance, { view, network }: SandboxPlan): Promise<void> {
    if (kind === "path") await this.path(value, view);
    else if (kind === "variable") await this.variable(value, view);
    else if (network) {
      const isNeeded = (port: number): boolean => String(port) === value || this.launch.ownServers.has(port);
      await this.sandbox.ports?.forward(network.ports, isNeeded);
    }
  }
}

const updaters = new WeakMap<RunningSandbox, SandboxUpdater>();

export async function updateSandbox(
  { plan, found, allowances, fail }: Change<SandboxPlan | undefined, undefined, Layout>,
  launch: LaunchContext,
): Promise<void> {
  if (!plan) return;
  const sandbox = await runningSandbox(launch).promise;
  const updater = updaters.get(sandbox) ?? new SandboxUpdater(sandbox, launch);
  updaters.set(sandbox, updater);
  // A folder goes before what is in it.
  for (const allowance of allowances.toSorted((a, b) => a.value.length - b.value.length))
    await updater.apply(allowance, plan).catch((error: unknown) => fail(allowance, error));
  found?.inventory.saveVerdicts();
}
