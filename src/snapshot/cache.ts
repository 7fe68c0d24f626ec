import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Classification } from "../policy/detect/classify";
import { type Exports, judgeExports, type Preparation, settingsEnv } from "../policy/environment";
import { expandPath, getVariable } from "../policy/host";
import type { Judge } from "../policy/judge";
import { sourceOf } from "../policy/profile";
import { listFolder, peekText, statOf, writeAtomically } from "../system/files";
import { sha256 } from "../system/hash";

const VERSION = 1;
/** A project and profile have an entry for each PATH that they were launched from. */
const MOST_ENTRIES = 8;

interface Entry {
  readonly values: [string, string][];
  readonly unset: readonly string[];
  readonly sealed: [string, Classification][];
}

/** Variables that steer activation scripts. The rest, such as a terminal's, must not cost a rebuild. */
const STEERING = "PATH HOME VIRTUAL_ENV CONDA_PREFIX JAVA_HOME GOROOT NVM_DIR PYENV_ROOT CARGO_HOME RUSTUP_HOME".split(
  " ",
);

function stamp(path: string): string {
  const stats = statOf(path) && statSync(path, { bigint: true });
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}` : "missing";
}

function inputsOf(preparation: Preparation): unknown {
  const { host, profile, root } = preparation;
  const start = { ...host, env: settingsEnv({ ...preparation, exports: undefined }) };
  // What one launch passes or drops changes nothing that the script does.
  const written = (key: "pass" | "drop"): string[] =>
    profile[key].filter((name) => !/^(--|ENVGATE_)/.test(sourceOf(profile, `${key}.${name}`)));
  const { description, inherit, program, args, init_script, env } = profile;
  const exported = [...init_script.matchAll(/(\w+)=/g)].map(([, name = ""]) => name);
  return [
    [VERSION, description, inherit, written("pass"), written("drop"), program, args, init_script, env],
    // An export that matched the starting value left no trace, so that value is an input too.
    [...STEERING, ...exported].map((name) => getVariable(start, name)),
    profile.watch.map((file) => [file, stamp(expandPath(host, file, root))]),
  ];
}

/** The cached exports of one project and profile, for the inputs as they are when this is made. */
export class SnapshotCache {
  readonly #folder: string;
  readonly #file: string;

  constructor(cacheFolder: string, preparation: Preparation) {
    this.#folder = join(cacheFolder, "snapshots", sha256(`${preparation.root}\0${preparation.profile.name}`));
    this.#file = join(this.#folder, `${sha256(JSON.stringify(inputsOf(preparation)))}.json`);
  }

  /** A damaged entry is no entry. */
  read(): Exports | undefined {
    try {
      const { version, checksum, entry } = JSON.parse(peekText(this.#file) ?? "{}");
      if (version !== VERSION || checksum !== sha256(JSON.stringify(entry))) return undefined;
      const { values, unset, sealed }: Entry = entry;
      return { values: new Map(values), unset, sealed: new Map(sealed) };
    } catch {
      return undefined;
    }
  }

  /** Of anything but a plain export, only the name and class are stored. */
  write(exports: Exports, judge: Judge): void {
    const entry: Entry = { values: [], unset: exports.unset, sealed: [] };
    for (const { name, class: kind, classReason } of judgeExports(judge, exports)) {
      if (kind === "plain") entry.values.push([name, exports.values.get(name) ?? ""]);
      else entry.sealed.push([name, { class: kind, rule: `${kind}-exported`, reason: classReason }]);
    }
    writeAtomically(this.#file, JSON.stringify({ version: VERSION, checksum: sha256(JSON.stringify(entry)), entry }));
    const files = listFolder(this.#folder).filter((name) => name.endsWith(".json"));
    const age = (name: string): number => statOf(join(this.#folder, name))?.mtimeMs ?? 0;
    for (const name of files.sort((a, b) => age(b) - age(a)).slice(MOST_ENTRIES)) {
      rmSync(join(this.#folder, name), { force: true });
    }
  }

  clear(): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
