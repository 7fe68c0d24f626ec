// Which parts of an installation a program needs, leaving out the settings and credentials that lie beside them.
import { basename, dirname, join } from "node:path";
import { isUnderAny } from "../../base/paths";
import { isDotenvName } from "../../policy/detect/dotenv-names";
import { entryAt, listFolder, readHead, realPathOf, statOf } from "../../system/files";
import { type Resolved, reals, resolveLinks } from "./links";

const PROGRAM_FOLDER = /^(s?bin|shims|condabin)$/;
const BESIDE_BIN = ["lib", "lib64", "libexec", "include", "pyvenv.cfg", "Cellar", "opt"];
/** Whole toolchains, known by a file at their top, and their further parts. */
const TOOLCHAINS: Record<string, readonly string[]> = {
  "conda-meta": ["bin", "conda-meta", "envs", "share", "shell", "ssl", "etc/profile.d", "etc/conda/activate.d"],
  "pkg/tool": ["pkg", "src", "api", "VERSION", "go.env"],
  jmods: ["jmods", "conf", "release"],
  Cellar: ["Homebrew", "Library", "Caskroom", "sbin", "share", "etc", "var/homebrew"],
};
const SECRET_NAME = /^\.|npmrc$|credential|secret|token|passw|\.(pem|key|env)$/i;

function isProgram(path: string): boolean {
  const stats = statOf(path);
  return Boolean(stats?.isFile() && stats.mode & 0o111);
}

/** A program may be called `git-credential-x`, but a `.env` is no program whatever its mode. */
function looksLikeSecret(path: string): boolean {
  const name = basename(path);
  if (!SECRET_NAME.test(name) || entryAt(path)?.isSymbolicLink()) return false;
  return isDotenvName(name) || !isProgram(path);
}

export class ProgramSurvey {
  readonly shown: Resolved[] = [];
  readonly #suspects: string[] = [];
  readonly #seen = new Set<string>();

  constructor(
    /** Readable anyway. */
    readonly system: readonly string[],
    /** What the agent can write, and so could have filled with links to anything. */
    readonly writable: readonly string[],
  ) {}

  /** What looks like a secret beside the programs, unless it is a folder that holds one of them. */
  get hidden(): string[] {
    return this.#suspects.filter((path) => !this.shown.some(({ real }) => real.startsWith(`${path}/`)));
  }

  /** The programs and the folders of programs among what is shown, any of which may be a script with a secret. */
  get scripts(): string[] {
    return reals(this.shown).filter((path) => PROGRAM_FOLDER.test(basename(path)) || isProgram(path));
  }

  #isAgentControlled = ({ real, links }: Resolved): boolean =>
    [real, ...links.map(({ path }) => path)].some((path) => isUnderAny(this.writable, path));

  /** Returns where it really is, if that was not known already. */
  show(path: string): string | undefined {
    if (this.#seen.has(path)) return undefined;
    this.#seen.add(path);
    const resolved = resolveLinks(path);
    if (!resolved || this.#isAgentControlled(resolved)) return undefined;
    this.shown.push(resolved);
    return isUnderAny(this.system, resolved.real) ? undefined : resolved.real;
  }

  #hideSecretsIn(folder: string): void {
    this.#suspects.push(
      ...listFolder(folder)
        .map((name) => join(folder, name))
        .filter(looksLikeSecret),
    );
  }

  /** A version manager's whole folder. */
  showInstallation(path: string): void {
    const real = this.show(path);
    if (real === undefined) return;
    this.#hideSecretsIn(real);
    for (const versions of ["versions/node", "installs/node", "installs/nodejs"].map((it) => join(real, it))) {
      for (const version of listFolder(versions)) this.#hideSecretsIn(join(versions, version, "etc"));
    }
  }

  #showPrefix(bin: string): void {
    const real = this.show(bin);
    if (real === undefined) return;
    this.#hideSecretsIn(real);
    const prefix = dirname(real);
    const more = Object.entries(TOOLCHAINS).flatMap(([mark, parts]) => (statOf(join(prefix, mark)) ? parts : []));
    if (more.includes("etc")) this.#hideSecretsIn(join(prefix, "etc"));
    // ~/lib or ~/opt may be anything, and no program is installed with the home as its prefix unless it has these.
    const isHome = [".config", ".ssh", ".profile", ".bashrc", ".cache"].some((mark) => statOf(join(prefix, mark)));
    for (const part of isHome ? ["lib/node_modules"] : [...BESIDE_BIN, ...more]) this.show(join(prefix, part));
    for (const name of listFolder(real))
      if (entryAt(join(real, name))?.isSymbolicLink()) this.showProgram(join(real, name));
  }

  showProgram(path: string): void {
    const real = isProgram(path) ? this.showScript(path) : undefined;
    const interpreter = real && /^#!\s*(\/\S+)/.exec(readHead(real, 256).toString())?.[1];
    if (interpreter) this.showProgram(interpreter);
  }

  /** A program or script, with the package or prefix that it is part of. */
  showScript(path: string): string | undefined {
    const real = this.show(path);
    if (real === undefined) return undefined;
    const pack = /^.*?\/node_modules(?=\/)|^.*\/versions\/[^/]+(?=\/[^/]+$)/.exec(real)?.[0];
    if (pack) this.show(pack);
    // Homebrew's programs find their libraries and data through its prefix.
    const homebrew = /^.*?(?=\/Cellar\/)/.exec(real)?.[0];
    if (homebrew) this.#showPrefix(join(homebrew, "bin"));
    // A venv's interpreter is a link, and its packages lie beside that link.
    for (const folder of [dirname(path), dirname(real)])
      if (PROGRAM_FOLDER.test(basename(folder))) this.#showPrefix(folder);
    return real;
  }

  /** A folder on PATH. Of one that is not plainly for programs, only the programs are shown. */
  showPathEntry(folder: string): void {
    if (!folder.startsWith("/")) return;
    const resolved = resolveLinks(folder);
    if (!resolved || this.#isAgentControlled(resolved)) return;
    if (isUnderAny(this.system, resolved.real)) this.show(folder);
    else if (PROGRAM_FOLDER.test(basename(folder))) this.#showPrefix(folder);
    else if (folder.endsWith("/node_modules/.bin")) this.show(dirname(folder));
    else for (const name of listFolder(folder)) this.showProgram(join(folder, name));
  }

  /** The one link out of the project that is followed, and only if it ends at a real Python installation. */
  showVenvInterpreter(venv: string): void {
    const resolved = resolveLinks(join(venv, "bin", "python"));
    if (!resolved || !/\/bin\/(python|pypy)[\d.]*t?$/.test(resolved.real)) return;
    const library = join(dirname(dirname(resolved.real)), "lib");
    if (!listFolder(library).some((name) => realPathOf(join(library, name, "os.py")))) return;
    const outside = resolved.links.filter(({ path }) => !isUnderAny(this.writable, path));
    if (this.showScript(resolved.real) !== undefined) this.shown.push({ ...resolved, links: outside });
  }
}
