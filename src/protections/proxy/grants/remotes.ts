// The project's remotes. A confined agent can add one, so a confined launch uses only those that were seen before.
import { dirname, join } from "node:path";
import { parseJson } from "../../../base/data";
import { errorCode, UserError } from "../../../base/errors";
import type { Host } from "../../../base/host";
import { isMissing, tryReadText, writeAtomically } from "../../../system/files";
import { askGit } from "../../../system/git";
import { warn } from "../../../system/messages";
import type { LaunchFacts } from "../../facts";
import type { GrantName } from "./settings";

export interface Remote {
  readonly isSsh: boolean;
  readonly hostname: string;
  /** Empty for the usual one. */
  readonly port: string;
  /** In lower case, without `.git`. */
  readonly path: string;
}

const RECORD_VERSION = 1;

export function parseRemote(address: string): Remote | undefined {
  const text = address.includes("://") ? address : address.replace(/^([^/:]+):\/?/, "ssh://$1/");
  if (!URL.canParse(text)) return undefined;
  const { protocol, hostname, port, pathname } = new URL(text);
  const isSsh = /^(git\+)?ssh:$/.test(protocol);
  if ((!isSsh && protocol !== "https:") || !/^\w[\w.-]*$/.test(hostname)) return undefined;
  const path = pathname.toLowerCase().replace(/^\/+|(\.git)?\/*$/g, "");
  return { isSsh, hostname: hostname.toLowerCase(), port, path };
}

const nameOf = ({ hostname, port, path }: Remote): string => `${hostname}${port && `:${port}`}/${path}`;

const namesOf = (remotes: readonly Remote[]): string[] => [...new Set(remotes.map(nameOf))];

function saveRecord(path: string, remotes: readonly string[]): void {
  try {
    writeAtomically(path, JSON.stringify({ version: RECORD_VERSION, remotes }));
  } catch (error) {
    throw new UserError(`cannot record the project's remotes (${errorCode(error)}).`, `Check ${dirname(path)}.`);
  }
}

async function listRemotes(host: Host): Promise<Remote[]> {
  const listing = (await askGit(host, host.cwd, ["remote", "--verbose"])) ?? "";
  return [...listing.matchAll(/\t(\S+) \(/g)].flatMap(([, address = ""]) => parseRemote(address) ?? []);
}

const recordOf = ({ places, sha256 }: LaunchFacts, repository: string): string =>
  join(places.state, "remotes", `${sha256(repository).slice(0, 32)}.json`);

/** By the folder that the launch began in. */
const namesAtStart = new Map<string, string[]>();

/** A first grant can come from `envgate allow`, when the agent has had time to add a remote. */
export async function noteRemotesAtStart(facts: LaunchFacts): Promise<void> {
  const { host, repository } = facts;
  if (repository === undefined) namesAtStart.set(host.cwd, []);
  else if (isMissing(recordOf(facts, repository))) namesAtStart.set(host.cwd, namesOf(await listRemotes(host)));
}

/** `grantFor` names the grant of this launch that would use a remote. Leaving out any other needs no warning. */
export async function trustedRemotes(
  facts: LaunchFacts,
  grantFor: (remote: Remote) => GrantName | undefined,
): Promise<Remote[]> {
  const { host, repository, profile } = facts;
  if (repository === undefined) return [];
  const remotes = await listRemotes(host);
  const names = namesOf(remotes);

  const path = recordOf(facts, repository);
  const atStart = namesAtStart.get(host.cwd);
  if (atStart && isMissing(path)) saveRecord(path, atStart);
  const text = tryReadText(path);
  const record = parseJson(text);
  const seen: unknown[] = record.version === RECORD_VERSION && Array.isArray(record.remotes) ? record.remotes : [];
  const added = text === undefined ? [] : names.filter((name) => !seen.includes(name));
  if (added.length > 0 && profile.traits.isConfined) {
    const missed = remotes.filter((remote) => added.includes(nameOf(remote)) && grantFor(remote));
    const [grant] = missed.map(grantFor);
    if (grant) {
      warn(
        `not granted, since an agent may have added the remote: ${namesOf(missed).join(", ")}. If it is yours, run once: envgate run -p default --no-guard --grant ${grant} -- git remote -v`,
      );
    }
    return remotes.filter((remote) => seen.includes(nameOf(remote)));
  }
  if (added.length > 0) warn(`grants now cover a new remote: ${added.join(", ")}.`);
  if (text === undefined || added.length > 0) saveRecord(path, names);
  return remotes;
}
