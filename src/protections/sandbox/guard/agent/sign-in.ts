// A refresh token works once, so the agent's sign-in must be the same inside and outside. Agents save it by a rename,
// which a mounted file does not allow, and its real folder holds their settings. So the launch gets a folder with only
// a copy in it, and each change on either side is copied to the other at once. A link at the usual path leads there.
import { type FSWatcher, mkdirSync, rmSync, watch } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { GuardRecipe } from "../../../../agents/guard";
import { asText, type Table, tryJson, valueAt } from "../../../../base/data";
import { orUndefined } from "../../../../base/errors";
import { realPathOf, statOf, tryReadBytes, writeAtomically } from "../../../../system/files";
import { sha256 } from "../../../../system/hash";
import { decodeText } from "../../../../system/text";
import type { Rule } from "../../view/view";
import { inRealFolder } from "./places";
import { mirrorLock } from "./refresh-lock";
import { Written } from "./written";

/** Claude makes a lock beside the folder, so the one above must be writable. */
const PARENT = "/run/envgate-agent";
export const SIGN_IN_FOLDER = `${PARENT}/sign-in`;

/** In case a watch cannot be had, or the file system sends no events. */
const POLL_MS = 1000;

export interface SignIn extends Omit<NonNullable<GuardRecipe["signIn"]>, "file"> {
  /** Where the agent looks for it. */
  readonly path: string;
  /** Where it is, or will be after a login. */
  readonly real: string;
}

export function findSignIn({ signIn }: GuardRecipe): SignIn | undefined {
  if (!signIn) return undefined;
  const path = inRealFolder(signIn.file);
  const target = realPathOf(path);
  // A link that a command planted must not open another file to the next launch.
  const real = target && basename(target) === basename(path) && statOf(target)?.isFile() ? target : path;
  return { ...signIn, path, real };
}

const mountedPath = ({ path }: SignIn): string => join(SIGN_IN_FOLDER, basename(path));

export function signInRules(signIn: SignIn): Rule[] {
  const reason = "the agent's own sign-in";
  return [
    { path: PARENT, action: "scratch", reason },
    { path: signIn.path, action: "link", reason, source: mountedPath(signIn) },
  ];
}

const tableIn = (content: Buffer): Table | undefined =>
  /^\s*\{/.test(decodeText(content)) ? tryJson(decodeText(content)) : undefined;

export class SharedSignIn {
  /** What is mounted at SIGN_IN_FOLDER. */
  readonly folder: string;
  readonly #written: Written;
  /** Why a change of the agent's did not reach the real file. */
  refusal: string | undefined;

  /** `parent` is a real path in the launch's folder. */
  constructor(
    readonly signIn: SignIn,
    readonly parent: string,
    uppers: Written["uppers"],
  ) {
    this.folder = join(parent, "shared");
    this.#written = new Written({ ...uppers, [SIGN_IN_FOLDER]: this.folder });
  }

  /** Holds the digest of what both sides last had. It is a file, since the watchdog needs it after `kill -9`. */
  get #record(): string {
    return join(this.parent, "known");
  }

  #readReal(): Buffer {
    const { real } = this.signIn;
    return (realPathOf(real) === real && tryReadBytes(real)) || Buffer.alloc(0);
  }

  #holdsToken(content: Buffer): boolean {
    const { tokens } = this.signIn;
    const table = tableIn(content);
    return tokens ? tokens.some((keys) => asText(valueAt(table, ...keys))) : Object.keys(table ?? {}).length > 0;
  }

  /** `from` is the path at which the agent wrote it, if it did. */
  #show(content: Buffer, from?: string): void {
    const copy = join(this.folder, basename(this.signIn.path));
    if (content.length === 0) rmSync(copy, { force: true });
    else if (from !== mountedPath(this.signIn)) writeAtomically(copy, content);
    // Some programs replace the link with a file.
    if (from !== this.signIn.path) this.#written.overwrite(this.signIn.path, content);
    writeAtomically(this.#record, sha256(content));
  }

  /** Makes both sides the same. If both have changed, the real file stays. */
  synchronise(): void {
    const { path, real } = this.signIn;
    const known = tryReadBytes(this.#record)?.toString();
    const outside = this.#readReal();
    const [change] = [mountedPath(this.signIn), path].flatMap((from) => {
      const content = this.#written.read(from);
      return content?.length && sha256(content) !== known && !content.equals(outside) ? { from, content } : [];
    });
    if (sha256(outside) !== known) {
      if (change) this.refusal = "your sign-in changed outside meanwhile, and that one stays";
      this.#show(outside);
    } else if (change && this.#holdsToken(outside) && !this.#holdsToken(change.content)) {
      this.refusal = tableIn(change.content) ? "it would sign you out" : "it is not a valid sign-in";
    } else if (change) {
      writeAtomically(real, change.content);
      this.#show(change.content, change.from);
      this.refusal = undefined;
    }
  }

  /** Gives the function that stops. */
  start(): () => void {
    const { path, real, refreshLock } = this.signIn;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    this.synchronise();
    const lock = refreshLock ? mirrorLock(join(this.folder, refreshLock), join(dirname(path), refreshLock)) : undefined;
    // Whatever fails here is tried again, and reported at exit.
    const update = (): void => orUndefined(() => (lock ? lock.update(() => this.synchronise()) : this.synchronise()));
    const onChange = (_event: string, name: string | null): void => {
      if (name === basename(path) || name === refreshLock) update();
    };
    const folders = new Set([
      this.folder,
      dirname(real),
      dirname(path),
      this.#written.placeOf(dirname(path)) ?? this.folder,
    ]);
    const watchers = [...folders].map((folder): FSWatcher | undefined =>
      orUndefined(() => watch(folder, { persistent: false }, onChange).on("error", () => {})),
    );
    const timer = setInterval(update, POLL_MS).unref();
    return () => {
      clearInterval(timer);
      for (const watcher of watchers) watcher?.close();
      update();
      lock?.release();
    };
  }
}
