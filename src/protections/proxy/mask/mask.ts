// The mask of a running launch. It reads nothing until the first request, so that it costs the start nothing.
import { basename, relative } from "node:path";
import { errorCode, UserError } from "../../../base/errors";
import { isWithin, tilde } from "../../../base/host";
import { listOf } from "../../../base/text";
import { LARGEST_FILE } from "../../../credentials/file";
import { Inventory } from "../../../credentials/inventory";
import { knownFiles } from "../../../credentials/known-files";
import { MOST_FOLDERS } from "../../../credentials/project-walk";
import { isDotenvName } from "../../../policy/detect/dotenv-names";
import { realPathOf, statOf } from "../../../system/files";
import { say } from "../../../system/messages";
import type { Recorder } from "../../events";
import { decodeBody } from "./body";
import { maskRequest } from "./json-body";
import type { MaskPlan } from "./plan";
import { MaskRegistry, type NamedSecret, nameIn } from "./registry";
import { SecretFile } from "./secret-file";
import { textsToMask } from "./texts";

const namesIn = (labels: Iterable<string>): string[] => [...new Set([...labels].map(nameIn))].sort();

export class Mask {
  readonly #registry = new MaskRegistry();
  readonly #inventory: Inventory;
  /** The home is searched once. Later only its known files are looked for again. */
  #inHome: readonly string[] | undefined;
  /** By real path. */
  readonly #files = new Map<string, SecretFile>();
  readonly #logged = new Set<string>();
  /** Said at exit, since the agent may have the screen until then. */
  readonly #messages = new Set<string>();
  #variables: NamedSecret[] | undefined;

  constructor(
    readonly plan: MaskPlan,
    readonly recorder: Recorder,
  ) {
    this.#inventory = new Inventory(plan);
  }

  /** The masked body, not compressed, or undefined if the body holds no secret. `id` is the request's. */
  async apply(body: Buffer, contentEncoding: string | undefined, id: number): Promise<Buffer | undefined> {
    const json = await decodeBody(body, contentEncoding);
    await this.#refresh();
    const masked = maskRequest(json, this.#registry.matcher);
    // Each request repeats the conversation, so a name is logged only the first time.
    const names = namesIn(masked?.labels ?? []).filter((name) => !this.#logged.has(name));
    if (names.length > 0) this.recorder.attempt({ event: "mask", id, names });
    for (const name of names) this.#logged.add(name);
    return masked?.body;
  }

  async close(): Promise<void> {
    // The agent's last act may have been to write a new one.
    if (this.#variables) for (const path of await this.#projectFiles()) this.#watch(path);
    for (const file of this.#files.values()) {
      file.reread();
      // Otherwise a confined agent could have a hidden file's secret written where it can read it.
      const isSameFile = realPathOf(file.path) === file.path && file.isInSameFolder;
      if (isSameFile || !this.plan.isConfined) this.#restore(file);
      const left = listOf(file.newMasks);
      if (left)
        this.#messages.add(`warning: ${this.#shown(file.foundAs)} has ${left} in place of a value. Put the value in.`);
    }
    this.#inventory.saveVerdicts();
    for (const message of this.#messages) say(message);
  }

  async #projectFiles(): Promise<string[]> {
    const { files, isCutShort } = await this.#inventory.project({ roots: [this.plan.project] });
    if (isCutShort) this.#messages.add(`warning: the mask searched only the project's first ${MOST_FOLDERS} folders.`);
    return files.map(({ path }) => path);
  }

  #shown(path: string): string {
    const { host, project } = this.plan;
    return isWithin(host, project, path) && project !== host.home ? relative(project, path) : tilde(host, path);
  }

  #watch(path: string): SecretFile | undefined {
    const stats = statOf(path);
    const real = stats?.isFile() ? realPathOf(path) : undefined;
    if (!stats || real === undefined) return undefined;
    const shown = (): string => this.#shown(path);
    if (stats.size > LARGEST_FILE) this.#messages.add(`warning: ${shown()} is too large for the mask to search.`);
    // A variable has the same mask whether it comes from the environment or from a .env file.
    const nameOf = (key: string | undefined): string =>
      key && isDotenvName(basename(path)) ? key : [shown(), ...(key ? [key] : [])].join(":");
    const isOneSecret = this.plan.secretFiles.includes(path);
    const isNew = this.#variables !== undefined;
    const file = this.#files.get(real) ?? new SecretFile(real, path, { nameOf, isOneSecret, isNew });
    this.#files.set(real, file);
    return file;
  }

  async #refresh(): Promise<void> {
    const { plan } = this;
    const watchAll = (paths: readonly string[]): SecretFile[] => paths.flatMap((path) => this.#watch(path) ?? []);
    const named = watchAll(plan.secretFiles);
    const inProject = watchAll(await this.#projectFiles());
    this.#inHome ??= this.#inventory.homeFiles(plan.project).map(({ path }) => path);
    const others = [...named, ...watchAll([...plan.files, ...this.#inHome, ...knownFiles(plan.host)])];
    const changed = [...this.#files.values()].filter((file) => file.reread());
    if (changed.length === 0 && this.#variables) return;
    // A confined agent could swap a folder between the check and the write, so there it waits for the exit.
    if (!plan.isConfined) for (const file of changed) this.#restore(file);

    this.#variables ??= plan.variables.map(([name, value]) => ({ name, texts: textsToMask(value.reveal()) }));
    const secretsOf = (files: SecretFile[]): NamedSecret[] => files.flatMap((file) => file.secrets);
    this.#registry.update([...secretsOf(inProject), ...this.#variables, ...secretsOf(others)]);
    // A confined agent could put a hidden file at a path of its own for one request, and have it restored there.
    for (const file of changed) if (!plan.isConfined || file.wasReadInPlace) file.rememberOriginals(this.#registry);
  }

  #restore(file: SecretFile): void {
    if (!file.hasMask) return;
    const shown = this.#shown(file.foundAs);
    try {
      const names = namesIn(file.restore());
      if (names.length === 0) return;
      file.reread();
      this.recorder.note({ event: "restore", file: file.path, names });
      this.#messages.add(`restored ${listOf(names)} in ${shown}, where the agent had written the mask.`);
    } catch (error) {
      const cause = error instanceof UserError ? error.message : `${errorCode(error)}.`;
      this.#messages.add(`warning: ${shown} has a mask in place of a secret, which could not be restored: ${cause}`);
    }
  }
}
