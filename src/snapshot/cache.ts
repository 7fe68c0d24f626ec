import { rmSync, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { expandPath } from "../base/host";
import type { Secret } from "../base/secret";
import type { Classification } from "../policy/detect/classify";
import { decideExports, type ProfileContext, type ScriptExports } from "../policy/environment";
import { sourceOf } from "../policy/profile";
import type { RuleEngine } from "../policy/rule-engine";
import { listFolder, statOf, tryReadText, writeAtomically } from "../system/files";
import { sha256 } from "../system/hash";
import { scriptInputs } from "../system/helper-env";
import { direnvFiles } from "./direnv";

const VERSION = 1;
/** A project and profile have an entry for each PATH that they were launched from. */
const MOST_ENTRIES = 8;

interface Entry {
  readonly values: [string, string][];
  readonly unset: readonly string[];
  /** The exports whose values are not stored. Version 1 of the format has this name for them. */
  readonly sealed: [string, Classification][];
  /** The paths in the values that did not exist even then. */
  readonly absent: readonly string[];
  /** The files that direnv watches, each with its stamp. */
  readonly watched: readonly [string, string][];
}

function stamp(path: string): string {
  const stats = statOf(path) && statSync(path, { bigint: true });
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}` : "missing";
}

/** The absolute paths that the values name, alone or in a list such as PATH, and that do not exist. */
function absentPaths(values: Entry["values"]): string[] {
  return values.flatMap(([, value]) => value.split(delimiter)).filter((path) => isAbsolute(path) && !statOf(path));
}

function isStale({ values, absent, watched }: Entry): boolean {
  if (absentPaths(values).some((path) => !absent.includes(path))) return true;
  return watched.some(([file, before]) => stamp(file) !== before);
}

/** What the script's result depends on. The order is part of the format, since an entry is named for its hash. */
function inputsOf({ host, profile, root }: ProfileContext): unknown {
  // What one launch passes changes nothing that the script does.
  const passed = profile.pass.filter((name) => !/^(--|ENVGATE_)/.test(sourceOf(profile, `pass.${name}`)));
  const { description, inherit, program, args, init_script, env, path_prepend, drop, traits } = profile;
  const boundary = { enabled: traits.isConfined, ...traits.paths };
  return [
    [VERSION, description, inherit, passed, program, args, init_script, env, path_prepend, drop, boundary],
    scriptInputs(host),
    profile.watch.map((file) => [file, stamp(expandPath(host, file, root))]),
  ];
}

/** The cached exports of one project and profile, for the inputs as they are when this is made. */
export class SnapshotCache {
  readonly #folder: string;
  readonly #file: string;
  readonly #context: ProfileContext;

  constructor(cacheFolder: string, context: ProfileContext) {
    this.#context = context;
    this.#folder = join(cacheFolder, "snapshots", sha256(`${context.root}\0${context.profile.name}`));
    this.#file = join(this.#folder, `${sha256(JSON.stringify(inputsOf(context)))}.json`);
  }

  /** A damaged, incomplete or stale entry is no entry. */
  read(): ScriptExports | undefined {
    try {
      const { version, checksum, entry } = JSON.parse(tryReadText(this.#file) ?? "{}");
      if (version !== VERSION || checksum !== sha256(JSON.stringify(entry))) return undefined;
      if (isStale(entry)) return undefined;
      const { values, unset, sealed }: Entry = entry;
      return { values: new Map(values), unset, uncachedExports: new Map(sealed) };
    } catch {
      return undefined;
    }
  }

  /** Of anything but a plain export that is kept, only the name and class are stored. */
  write(exports: ScriptExports, rules: RuleEngine, secrets: readonly Secret[]): void {
    const watched = direnvFiles(this.#context, exports)?.map((file): [string, string] => [file, stamp(file)]);
    if (!watched) return;
    const values: Entry["values"] = [];
    const sealed: Entry["sealed"] = [];
    for (const { name, class: kind, classReason, action } of decideExports(rules, exports)) {
      const value = exports.values.get(name) ?? "";
      const isStorable =
        kind === "plain" && action !== "drop" && !secrets.some((secret) => value.includes(secret.reveal()));
      if (isStorable) values.push([name, value]);
      else sealed.push([name, { class: kind, rule: `${kind}-exported`, reason: classReason }]);
    }
    const entry: Entry = { values, unset: exports.unset, sealed, absent: absentPaths(values), watched };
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
