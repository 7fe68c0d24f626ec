// Looks at the file system and decides what the sandbox shows. It changes nothing.

import { basename } from "node:path";
import { UserError } from "../../base/errors";
import { expandPath } from "../../base/host";
import { hasOwnHome, secretSources } from "../../policy/profile";
import { listFolder } from "../../system/files";
import type { Confinement, LaunchFacts } from "../facts";
import { requireBubblewrap, requirePlatform } from "./bubblewrap";
import { isUnder, isUnderAny, isVisible, isWritable, type Layout } from "./layout";
import { type Resolved, realPaths, resolveAhead, resolveLinks } from "./links";
import { MountTable } from "./mounts";
import { envgateItself, surveyNeeds } from "./needs";
import type { ProgramSurvey } from "./programs";
import { contentsOf, dotenvContents, type ProjectSurvey, signatureOf, surveyProject } from "./project";
import { findRoots, type SandboxRoots } from "./roots";

/** root can read these even with no capabilities. */
const SYSTEM_SECRETS = "shadow shadow- gshadow gshadow- ssl/private pki/tls/private krb5.keytab"
  .split(" ")
  .map((it) => `/etc/${it}`);

interface Findings extends SandboxRoots, ProjectSurvey {
  readonly programs: ProgramSurvey;
  /** Hidden whatever else would show them. */
  readonly unwanted: readonly string[];
}

const reals = (paths: readonly Resolved[]): string[] => paths.map(({ real }) => real);

function secretPlaces({ host, root, profile, places }: LaunchFacts): string[] {
  return realPaths([
    ...[places.config, places.configFile].filter((path) => basename(path) !== "envgate.toml"),
    places.cache,
    places.state,
    ...secretSources(profile).map(({ file }) => file && expandPath(host, file, root)),
    ...SYSTEM_SECRETS,
    ...listFolder("/etc/ssh")
      .filter((name) => name.endsWith("_key"))
      .map((name) => `/etc/ssh/${name}`),
  ]);
}

/** envgate's folders are missing at a first launch. It makes the cache itself, and the agent must not make the rest. */
function futurePlaces({ places }: LaunchFacts, { writable }: SandboxRoots): string[] {
  const others = reals([places.state, places.config].map(resolveAhead));
  return [resolveAhead(places.cache).real, ...others.filter((path) => isUnderAny(writable, path))];
}

function find(facts: LaunchFacts, grounds: SandboxRoots): Findings {
  const { cwd } = facts.host;
  const unwanted = [...secretPlaces(facts), ...futurePlaces(facts, grounds), ...grounds.toHide];
  if (isUnderAny(unwanted, cwd))
    throw new UserError(`${cwd} is in a folder that the sandbox hides.`, "Start elsewhere.");
  const found = surveyProject(grounds.roots);
  const unreachable = found.unlisted.find((folder) => folder.includes("\uFFFD") || folder.length > 4000);
  if (unreachable)
    throw new UserError(`cannot search ${unreachable.slice(0, 200)} for files to hide.`, "Rename it, or remove it.");
  return { ...grounds, ...found, unwanted, programs: surveyNeeds(facts, grounds) };
}

function open(table: MountTable, { system, homes, writable, toRead, toWrite, programs, unwanted }: Findings): void {
  for (const path of ["/tmp", "/var/tmp"]) table.add({ kind: "scratch", path });
  table.show(reals(system));
  // A home can lie in a system folder, such as /opt or /usr/home.
  table.hide(homes.filter((home) => !reals([...toRead, ...toWrite]).includes(home)));
  for (const path of writable) table.add({ kind: "write", path });
  const needed = reals(programs.shown).filter((path) => !homes.some((home) => isUnder(path, home)));
  table.show([...reals(toRead), ...needed].filter((path) => !isUnderAny(unwanted, path)));
}

function mask(table: MountTable, { host }: LaunchFacts, findings: Findings): void {
  const { toRead, toWrite, project, dotenv, unlisted, unwanted, programs } = findings;
  const sockets = realPaths([host.env.get("XDG_RUNTIME_DIR"), host.env.get("SSH_AUTH_SOCK"), "/run/docker.sock"]);
  // Only naming one exactly shows a .env file or a socket.
  const named = reals([...toRead, ...toWrite]);
  const unnamed = [...dotenv.flatMap(dotenvContents), ...sockets].filter(
    (path) => !named.includes(path) && !isUnder(path, project),
  );
  table.hide([...unwanted, ...programs.hidden, ...unlisted, ...unnamed]);
}

function guard(table: MountTable, facts: LaunchFacts, findings: Findings): void {
  const { guarded, toRead, writable, unwanted } = findings;
  const readOnly = [
    ...guarded.flatMap(contentsOf),
    ...realPaths([...envgateItself(facts), facts.places.config, facts.places.configFile]),
    ...reals(toRead),
  ];
  table.makeReadOnly(readOnly.filter((path) => !writable.includes(path)));
  table.pinAbove([...readOnly, ...unwanted, ...guarded]);
}

/** So that everything is found under the name that the user knows it by. */
function relink(table: MountTable, ownFolders: readonly Resolved[], findings: Findings): void {
  const { system, programs, toRead, toWrite, unwanted } = findings;
  const links = [...system, ...programs.shown, ...toRead, ...toWrite, ...ownFolders].flatMap((it) => it.links);
  table.link(links.filter(({ path }) => !isUnderAny(unwanted, path)));
}

export function surveyLayout(facts: LaunchFacts): Layout {
  const { host, profile, places } = facts;
  requirePlatform(host);
  if (!hasOwnHome(profile))
    throw new UserError("the sandbox hides your real home, so home cannot be real.", "Use --home persistent.");
  const grounds = findRoots(facts);
  const bubblewrap = requireBubblewrap(host, grounds.writable);
  const findings = find(facts, grounds);
  const [cache, state] = [resolveAhead(places.cache), resolveAhead(places.state)];

  const table = new MountTable();
  open(table, findings);
  mask(table, facts, findings);
  guard(table, facts, findings);
  relink(table, [cache, state], findings);
  return {
    bubblewrap,
    roots: grounds.roots,
    mounts: table.mounts,
    guarded: Object.fromEntries(findings.guarded.map((path) => [path, signatureOf(path)])),
    realFolders: { [places.cache]: cache.real, [places.state]: state.real },
  };
}

export function confinementOf({ roots: [project = ""], mounts }: Layout): Confinement {
  return {
    project,
    canRead: (realPath) => isVisible(mounts, realPath),
    canChange(path) {
      const { real, links } = resolveLinks(path) ?? { real: path, links: [] };
      return [real, ...links.map((link) => link.path)].some((it) => isWritable(mounts, it));
    },
  };
}
