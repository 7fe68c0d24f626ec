// Tells the registry the secrets of the environment and of the inventory's files, and follows those files' changes.

import { basename, relative } from "node:path";
import { type Host, isWithin, tilde } from "../../../base/host";
import { secretsInFile } from "../../../credentials/content";
import { LARGEST_FILE } from "../../../credentials/file";
import { Inventory } from "../../../credentials/inventory";
import { knownFiles } from "../../../credentials/known-files";
import { MOST_FOLDERS } from "../../../credentials/project-walk";
import { isDotenvName } from "../../../policy/detect/dotenv-names";
import { percentDecoded } from "../../../policy/detect/embedded";
import { SecretMatcher } from "../../../policy/matcher/matcher";
import { realPathOf, stampOf, statOf, tryReadText } from "../../../system/files";
import { isFixture } from "./harmless";
import { maskFolder } from "./labels";
import type { MaskPlan } from "./plan";
import type { KnownSecret, Origin, Registry } from "./registry";
import { readSavedValues, savedValuesIn } from "./saved-values";
import { looksGenerated, textsToMask } from "./texts";

const KNOWN_FILES_FRESH_MS = 1000;

interface Stored {
  readonly name: string;
  readonly value: string;
  readonly origin: Origin;
  readonly file?: string;
}

export const shownPath = ({ host, project }: Pick<MaskPlan, "host" | "project">, path: string): string =>
  isWithin(host, project, path) && project !== host.home ? relative(project, path) : tilde(host, path);

export class StoredSecrets {
  readonly #inventory: Inventory;
  /** By real path. */
  readonly #stamps = new Map<string, string>();
  readonly #filesOf = new Map<KnownSecret, Set<string>>();
  /** The home is searched once. Later only its known files are looked for again. */
  #inHome: readonly string[] | undefined;
  #known = { files: [] as string[], listedAt: 0 };

  constructor(
    readonly plan: MaskPlan,
    /** Its PATH has no folder that a confined agent can write. */
    readonly gitHost: Host,
    readonly registry: Registry,
    readonly warn: (message: string) => void,
  ) {
    this.#inventory = new Inventory(plan);
  }

  /** The files that have held it. */
  filesOf(secret: KnownSecret): string[] {
    return [...(this.#filesOf.get(secret) ?? [])];
  }

  /** The secrets that the file has held. */
  secretsOf(file: string): KnownSecret[] {
    return [...this.#filesOf].flatMap(([secret, files]) => (files.has(file) && !secret.isHarmless ? secret : []));
  }

  /** Gives the real paths of the files that are new or have changed. */
  async refresh(): Promise<string[]> {
    const { plan } = this;
    const { files, isCutShort } = await this.#inventory.project({ roots: [plan.project], gitHost: this.gitHost });
    if (isCutShort)
      this.warn(`the mask searched only the project's first ${MOST_FOLDERS} folders for credential files.`);
    const variables = this.#inHome ? [] : plan.variables;
    const saved = this.#inHome ? [] : readSavedValues(savedValuesIn(maskFolder(plan.places.state)));
    this.#inHome ??= this.#inventory.homeFiles(plan.project).map(({ path }) => path);
    const changed: string[] = [];
    const read = (path: string, origin: Origin = "stored"): Stored[] => {
      const file = this.#realPathIfChanged(path);
      if (file) changed.push(file);
      return file ? this.#secretsIn(path, file).map((it) => ({ ...it, origin, file })) : [];
    };
    // The first name stays, so a variable has the same mask whether it is exported or in a .env file.
    this.#register([
      ...plan.secretFiles.flatMap((path) => read(path)),
      ...files.flatMap(({ path, isCommitted }) =>
        read(path, isCommitted && isFixture(relative(plan.project, path)) ? "name" : "stored"),
      ),
      ...variables.map(([name, value]): Stored => ({ name, value: value.reveal(), origin: "stored" })),
      ...[...plan.files, ...this.#inHome, ...this.#knownFiles()].flatMap((path) => read(path)),
      ...saved.map((it): Stored => ({ ...it, origin: "stored" })),
    ]);
    return changed;
  }

  /** Those that exist. There are hundreds of places to look at, so a burst of requests shares one look. */
  #knownFiles(): string[] {
    if (Date.now() - this.#known.listedAt > KNOWN_FILES_FRESH_MS)
      this.#known = { files: knownFiles(this.plan.host).filter(statOf), listedAt: Date.now() };
    return this.#known.files;
  }

  saveVerdicts(): void {
    this.#inventory.saveVerdicts();
  }

  #realPathIfChanged(path: string): string | undefined {
    const stats = statOf(path);
    const real = stats?.isFile() ? realPathOf(path) : undefined;
    if (!stats || real === undefined || this.#stamps.get(real) === stampOf(stats)) return undefined;
    this.#stamps.set(real, stampOf(stats));
    if (stats.size > LARGEST_FILE) this.warn(`${shownPath(this.plan, path)} is too large for the mask to read ahead.`);
    return real;
  }

  #secretsIn(path: string, real: string): Pick<Stored, "name" | "value">[] {
    const text = tryReadText(real, LARGEST_FILE) ?? "";
    const shown = shownPath(this.plan, path);
    if (this.plan.secretFiles.includes(path)) return [{ name: shown, value: text.trim() }];
    const nameOf = (key: string): string => (isDotenvName(basename(path)) ? key : `${shown}:${key}`);
    return secretsInFile(path, text).map(({ name, value }) => ({
      name: name && !name.includes(value) ? nameOf(name) : shown,
      value: value.includes("%") && text.includes(`:${value}@`) ? percentDecoded(value) : value,
    }));
  }

  #register(stored: readonly Stored[]): void {
    if (stored.length === 0) return;
    const { registry } = this;
    const texts = stored.map(({ value }) => textsToMask(value));
    // A name is a file's key or path, and either can hold another secret.
    const inNames = new SecretMatcher([{ owner: "_", texts: texts.flat() }], "exact");
    stored.forEach(({ name, value, origin, file }, index) => {
      for (const text of texts[index] ?? []) {
        const secret = registry.add(text, inNames.replace(name, String), origin, value);
        registry.searchFor(secret);
        if (file) this.#filesOf.set(secret, (this.#filesOf.get(secret) ?? new Set<string>()).add(file));
        if (origin !== "stored") continue;
        secret.origin = origin;
        if (looksGenerated(text)) registry.setHarmless(secret, false);
      }
    });
  }
}
