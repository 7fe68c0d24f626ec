import { posix, win32 } from "node:path";

export type Variables = ReadonlyMap<string, string>;

export const VARIABLE_NAME = /^[^\s=]+$/;

/** Frozen facts about where envgate runs. The platform is data, so every platform's rules are tested everywhere. */
export interface Host {
  readonly env: Variables;
  /** Variables whose bytes are not UTF-8, which Node cannot hand on intact. */
  readonly undecodable: ReadonlySet<string>;
  readonly cwd: string;
  readonly home: string;
  readonly platform: string;
}

/** The spelling under which two names are one variable. */
export const nameKey = (platform: string, name: string): string => (platform === "win32" ? name.toUpperCase() : name);

export function getVariable(host: Pick<Host, "env" | "platform">, name: string): string | undefined {
  if (host.platform !== "win32") return host.env.get(name);
  const key = name.toUpperCase();
  return host.env.get(name) ?? [...host.env].find(([other]) => other.toUpperCase() === key)?.[1];
}

export const pathsOf = (host: Pick<Host, "platform">): typeof posix => (host.platform === "win32" ? win32 : posix);

/** Windows keeps apart what `toUpperCase` would merge, such as `ß` and `ss`, or `ı` and `i`. */
function capitalOf(letter: string): string {
  const capital = letter.toUpperCase();
  return capital.toLowerCase() === letter ? capital : letter;
}

/** The spelling under which two absolute paths are one. */
export const pathKey = (host: Pick<Host, "platform">, path: string): string =>
  host.platform === "win32" ? path.replaceAll("/", "\\").replace(/./g, capitalOf) : path;

export const samePath = (host: Pick<Host, "platform">, a: string, b: string): boolean =>
  pathKey(host, a) === pathKey(host, b);

/** A path as a user wrote it: `~` is their home, and a relative one starts at `base`. */
export function expandPath(host: Host, path: string, base: string): string {
  const paths = pathsOf(host);
  return /^~($|[\\/])/.test(path) ? paths.join(host.home, path.slice(1)) : paths.resolve(base, path);
}

export function isWithin(host: Pick<Host, "platform">, folder: string, path: string): boolean {
  const paths = pathsOf(host);
  const relative = paths.relative(folder, path);
  return relative.split(paths.sep)[0] !== ".." && !paths.isAbsolute(relative);
}

/** The folder and each one above it, nearest first. */
export function ancestors(host: Pick<Host, "platform">, folder: string): string[] {
  const parent = pathsOf(host).dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(host, parent)];
}

/** envgate's folder in the one that `xdg` or `windows` names, or else in `fallback` under the home. */
export function ownFolder(host: Host, xdg: string, fallback: string, windows: string): string {
  const paths = pathsOf(host);
  const names = host.platform === "win32" ? [xdg, windows] : [xdg];
  // The XDG specification says to ignore a relative path, which here would lead into the project.
  const named = names.map((name) => getVariable(host, name) ?? "").find((path) => paths.isAbsolute(path));
  return paths.join(named ?? paths.join(host.home, fallback), "envgate");
}

/** A path for people to read. */
export function tilde(host: Host, path: string): string {
  const { sep } = pathsOf(host);
  return pathKey(host, path + sep).startsWith(pathKey(host, host.home + sep))
    ? `~${path.slice(host.home.length)}`
    : path;
}

/** Whether a switch such as `CLAUDE_CODE_USE_BEDROCK` is on. */
export const isOn = (value: unknown): boolean => /^(1|true|yes|on)$/i.test(String(value).trim());

export const sameName = (host: Host, a: string, b: string): boolean =>
  nameKey(host.platform, a) === nameKey(host.platform, b);
