// Which of the agent's writes in the home are worth keeping, and which can run a program. It is pure.
import { basename, join, relative } from "node:path";
import { words } from "../../../base/glob";
import { isUnder } from "../../../base/paths";
import { isHistory } from "../../../credentials/file-names";

/** Programs fill these again by themselves. */
const CACHES = words(`.cache .npm .pnpm-store .local/share/pnpm/store .local/state/pnpm .yarn/berry .bun/install/cache
  .node-gyp .nvm/.cache .m2/repository .m2/wrapper .gradle/caches .gradle/daemon .gradle/native .gradle/notifications
  .gradle/workers .gradle/wrapper .gradle/.tmp .ivy2/cache .sbt/boot .cargo/registry .cargo/git .cargo/.global-cache
  .cargo/.package-cache .cargo/.package-cache-mutate .rustup/downloads .rustup/tmp go/pkg .config/go/telemetry
  .nuget/packages .bundle/cache .composer/cache .conda/pkgs .ccache .kube/cache .terraform.d/plugin-cache
  .local/state/fnm_multishells .zcompdump .wget-hsts`);

const CACHE_VARIABLES = words("XDG_CACHE_HOME GOCACHE GOMODCACHE npm_config_cache UV_CACHE_DIR PIP_CACHE_DIR");

export function cacheFolders(home: string, env: Readonly<Record<string, string | undefined>>): string[] {
  const moved = CACHE_VARIABLES.flatMap((name) => env[name] || []).filter((path) => !isUnder(path, home));
  return [...CACHES.map((name) => join(home, name)), ...moved.filter((path) => path.startsWith("/"))];
}

/** What programs write as a side effect of running. */
export const isByproduct = (home: string, path: string): boolean =>
  path.endsWith("/__pycache__") ||
  (path === join(home, basename(path)) && basename(path).startsWith(".") && isHistory(basename(path))) ||
  /\/\.local\/state\/[^/]+\/locks$/.test(path);

const PLAIN_DATA = /\.(txt|log|csv|tsv|png|jpe?g|gif|pdf)$/;
const PROGRAM_FOLDER = /(^|\/)(s?bin|lib|node_modules|site-packages)\//;

/** Nearly any settings file can name a program, so only documents and plain data count as harmless. */
export function canRun(home: string, path: string, mode: number): boolean {
  if ((mode & 0o111) !== 0) return true;
  const place = relative(home, path);
  return !PLAIN_DATA.test(place) && (/(^|\/)\./.test(place) || PROGRAM_FOLDER.test(place));
}
