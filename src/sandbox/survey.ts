// Looks at the file system and decides what the sandbox shows. It changes nothing.
import { basename, dirname, join } from "node:path";
import { isDotenvName } from "../policy/dotenv-names";
import { settingsEnv } from "../policy/environment";
import { UserError } from "../policy/errors";
import type { LaunchFacts } from "../policy/facts";
import { ancestors, expandPath, type Host } from "../policy/host";
import { hasScript, sourceOf } from "../policy/profile";
import { isUnder, isVisible, isWritable, type Layout, type Mount } from "../policy/sandbox";
import { installationsOf, rustupHome } from "../policy/toolchains";
import { listFolder, realPathOf } from "../system/files";
import { accountHome } from "../system/host";
import { findProgram } from "../system/program";
import { entryAt, type Resolved, resolveLinks } from "./links";
import { ProgramSurvey } from "./programs";
import { contentsOf, linkedRepository, signatureOf, surveyProject } from "./project";
import { terminalFilter } from "./seccomp";

export interface OwnPlaces {
  readonly configuration: readonly string[];
  readonly repository: string | undefined;
}

const SYSTEM =
  "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /nix /snap /run/current-system /etc/resolv.conf".split(
    " ",
  );
/** root can read these even with no capabilities. */
const SYSTEM_SECRETS = "shadow shadow- gshadow gshadow- ssl/private pki/tls/private krb5.keytab"
  .split(" ")
  .map((it) => `/etc/${it}`);
const NAMED_FILES =
  "SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO GIT_CONFIG_GLOBAL TERMINFO";
const INTERPRETER = /^(node|bun|deno|python[\d.]*|ruby|perl|(ba|da|z)?sh)$/;
/** bubblewrap takes 9,000 arguments. */
const MOST_MOUNTS = 2500;
const NEAREST = "The isolated profile is the nearest choice.";

const realPaths = (paths: readonly (string | undefined)[]): string[] =>
  paths.flatMap((path) => (path && realPathOf(path)) || []);

function chooseProject({ host, root }: LaunchFacts, homes: readonly string[], repository: string | undefined): string {
  const holdsHome = (folder: string): boolean => folder === "/" || homes.some((home) => isUnder(folder, home));
  const project = realPaths([repository, root, host.cwd]).find((folder) => !holdsHome(folder));
  if (project !== undefined) return project;
  throw new UserError(
    `${host.cwd} is your home or above it, so a sandbox that shows it would hide nothing.`,
    "Start in a project's folder.",
  );
}

/** A link that the agent could have made must not decide what is opened to it. */
function configured(
  { host, root, profile }: LaunchFacts,
  key: "read" | "write",
  writable: readonly string[],
): Resolved[] {
  const isOpen = (path: string): boolean => writable.some((folder) => isUnder(folder, path));
  return profile.sandbox[key].map((path) => {
    const resolved = resolveLinks(expandPath(host, path, root));
    const source = sourceOf(profile, `sandbox.${key}.${path}`);
    if (!resolved) throw new UserError(`${source}: ${path} does not exist.`, "Create it, or take it out.");
    if (resolved.links.some((link) => isOpen(link.path)) && !isOpen(resolved.real)) {
      throw new UserError(
        `${source}: ${path} leaves through a link that the agent can change.`,
        "Name the real place.",
      );
    }
    return resolved;
  });
}

function surveyPrograms(facts: LaunchFacts, start: Host, system: string[], writable: string[]): ProgramSurvey {
  const { self, command, profile, root } = facts;
  const programs = new ProgramSurvey(system, writable);
  for (const path of [...installationsOf(start).map(([, it]) => it), join(rustupHome(start), "toolchains")])
    programs.showInstallation(path);
  for (const folder of start.env.get("PATH")?.split(":") ?? []) programs.showPathEntry(folder);
  for (const venv of [join(root, ".venv"), join(root, "venv"), start.env.get("VIRTUAL_ENV")])
    if (venv) programs.showVenvInterpreter(venv);

  const [word = "", ...args] = command;
  const wanted = [findProgram(word, start), hasScript(profile) && findProgram(profile.program, facts.host), self.node];
  for (const program of wanted) if (program) programs.showProgram(program);
  const script = INTERPRETER.test(basename(word)) && args.find((arg) => !arg.startsWith("-"));
  if (script && entryAt(expandPath(start, script, start.cwd))?.isDirectory() === false)
    programs.showScript(expandPath(start, script, start.cwd));
  for (const path of [
    self.dist,
    join(self.dist, "../bin"),
    ...NAMED_FILES.split(" ").map((name) => start.env.get(name)),
  ]) {
    if (path?.startsWith("/")) programs.show(path);
  }
  return programs;
}

/** A folder that could be renamed would take what is mounted inside it along, and leave its name free. */
function pinsAbove(paths: readonly string[], host: Host, mounts: readonly Mount[]): Mount[] {
  const folders = new Set(paths.flatMap((path) => ancestors(host, dirname(path))));
  const isFree = (path: string): boolean => isWritable(mounts, path) && !mounts.some((mount) => mount.path === path);
  return [...folders].filter(isFree).map((path) => ({ kind: "pin", path }));
}

function secretPlaces({ host, root, profile, places }: LaunchFacts, { configuration }: OwnPlaces): string[] {
  const sources = [profile.secrets].flatMap(Object.values);
  return realPaths([
    ...configuration.filter((path) => basename(path) !== "envgate.toml"),
    places.cache,
    places.state,
    ...sources.map(({ file }) => file && expandPath(host, file, root)),
    ...SYSTEM_SECRETS,
    ...listFolder("/etc/ssh")
      .filter((name) => name.endsWith("_key"))
      .map((name) => `/etc/ssh/${name}`),
  ]);
}

function survey(facts: LaunchFacts, own: OwnPlaces): Layout {
  const { host, profile, root, self } = facts;
  if (host.platform !== "linux" || !terminalFilter(process.arch))
    throw new UserError("the sandbox needs Linux on x86-64 or ARM64.", NEAREST);
  if (profile.home === "real")
    throw new UserError("the sandbox hides your real home, so home cannot be real.", "Use --home persistent.");
  const homes = realPaths([host.home, accountHome()]).filter((home) => !["/", ...SYSTEM].includes(home));
  const project = chooseProject(facts, homes, own.repository);
  const linked = linkedRepository(project);
  const roots = linked && !isUnder(project, linked) ? [project, linked] : [project];
  const writable = [...roots, ...realPaths(profile.sandbox.write.map((path) => expandPath(host, path, root)))];
  const isOpen = (path: string): boolean => writable.some((folder) => isUnder(folder, path));

  const onPath = (host.env.get("PATH") ?? "")
    .split(":")
    .filter((folder) => folder.startsWith("/") && !isOpen(realPathOf(folder) ?? folder));
  const bubblewrap = findProgram("bwrap", { ...host, env: new Map([["PATH", onPath.join(":")]]) });
  if (!bubblewrap)
    throw new UserError(
      "the sandbox needs bubblewrap, and bwrap was not found.",
      `Install it (apt install bubblewrap). ${NEAREST}`,
    );

  // Not what the script exported: the agent may have written that.
  const start = { ...host, env: settingsEnv({ ...facts, exports: undefined }) };
  const system = SYSTEM.flatMap((path) => resolveLinks(path) ?? []);
  const programs = surveyPrograms(
    facts,
    start,
    system.map(({ real }) => real),
    writable,
  );
  const [toRead, toWrite] = [configured(facts, "read", roots), configured(facts, "write", roots)];
  const mounts: Mount[] = [
    { kind: "scratch", path: "/tmp" },
    { kind: "scratch", path: "/var/tmp" },
  ];
  const add = (kind: Mount["kind"], path: string): void => void mounts.push({ kind, path });
  const hide = (path: string): void =>
    void (isVisible(mounts, path) && add(entryAt(path)?.isDirectory() ? "hide-folder" : "hide-file", path));
  const show = (paths: readonly Resolved[]): void => {
    for (const { real } of paths.toSorted((a, b) => a.real.length - b.real.length))
      if (!isVisible(mounts, real)) add("read", real);
  };

  show(system);
  const runtime = realPaths([host.env.get("XDG_RUNTIME_DIR"), host.env.get("SSH_AUTH_SOCK"), "/run/docker.sock"]);
  for (const home of homes) if (![...toRead, ...toWrite].some(({ real }) => real === home)) hide(home);
  for (const path of writable) add("write", path);
  const unwanted = [
    ...secretPlaces(facts, own),
    ...realPaths(profile.sandbox.hide.map((path) => expandPath(host, path, root))),
  ];
  if (unwanted.some((path) => isUnder(path, host.cwd)))
    throw new UserError(`${host.cwd} is in a folder that the sandbox hides.`, "Start elsewhere.");
  const isWanted = (path: string): boolean => !unwanted.some((folder) => isUnder(folder, path));
  show(
    [...toRead, ...programs.shown.filter(({ real }) => !homes.some((home) => isUnder(real, home)))].filter(({ real }) =>
      isWanted(real),
    ),
  );

  const found = surveyProject(roots);
  const unreachable = found.unlisted.find((folder) => folder.includes("\uFFFD") || folder.length > 4000);
  if (unreachable)
    throw new UserError(`cannot search ${unreachable.slice(0, 200)} for files to hide.`, "Rename it, or remove it.");
  const named = [...toRead, ...toWrite].map(({ real }) => real);
  // Only naming one exactly shows a .env file or a socket.
  const byDefault = [
    ...realPaths(
      found.dotenv.filter(
        (file) => isDotenvName(basename(realPathOf(file) ?? "")) || !/\.env/.test(realPathOf(file) ?? ""),
      ),
    ),
    ...runtime,
  ];
  const masked = [
    ...unwanted,
    ...programs.hidden,
    ...found.unlisted,
    ...byDefault.filter((path) => !named.includes(path) && !isUnder(path, project)),
  ];
  for (const path of masked.toSorted((a, b) => a.length - b.length)) hide(path);

  const readOnly = [
    ...found.guarded.flatMap(contentsOf),
    ...realPaths([self.dist, join(self.dist, "../bin"), ...own.configuration]),
    ...toRead.map(({ real }) => real),
  ];
  for (const path of readOnly.toSorted((a, b) => a.length - b.length)) {
    if (isWritable(mounts, path) && !writable.includes(path)) add("read", path);
  }
  mounts.push(...pinsAbove([...readOnly, ...unwanted, ...found.guarded], host, mounts));

  const links = new Map(
    [...system, ...programs.shown, ...toRead, ...toWrite].flatMap((it) => it.links).map((link) => [link.path, link]),
  );
  mounts.push(...[...links.values()].filter(({ path }) => !isVisible(mounts, path) && isWanted(path)));
  if (mounts.length > MOST_MOUNTS) {
    throw new UserError(
      `the sandbox would need more than ${MOST_MOUNTS} mounts here.`,
      "Put folders with many .env files under sandbox.hide.",
    );
  }
  return {
    bubblewrap,
    roots,
    mounts,
    guarded: Object.fromEntries(found.guarded.map((path) => [path, signatureOf(path)])),
  };
}

/** The facts with the sandbox's layout, or with the reason why there can be none. */
export function withLayout(facts: LaunchFacts, own: OwnPlaces): LaunchFacts {
  try {
    return { ...facts, layout: survey(facts, own) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ...facts, refusals: [...facts.refusals, error] };
  }
}
