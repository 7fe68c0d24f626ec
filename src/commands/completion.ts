import type { Command } from "commander";
import { UserError } from "../base/errors";
import type { Host } from "../base/host";
import { loadConfiguration } from "../launch/profile";
import { classify } from "../policy/detect/classify";
import { maskerFor } from "../policy/detect/mask";
import { profileNames } from "../policy/profile";
import { GRANT_NAMES } from "../protections/proxy/grants/settings";
import { HOST_SETS } from "../protections/proxy/network/host-sets";
import { SHELLS } from "../report/completions/shells";
import { completionTable } from "../report/completions/table";
import { print } from "../report/text";
import { readHost } from "../system/host";
import { write } from "../system/terminal";

/** commander has checked that `shell` is one of these. */
export function completion(shell: string, program: Command): void {
  for (const { name, script } of SHELLS) if (name === shell) write(1, script(completionTable(program)));
}

/** A completed name lands on a command line, so only one that needs no quoting in any shell is offered. */
const PLAIN_NAME = /^@?\w[\w.-]*$/;

/** The variables and the keys of `.env` files that are withheld unless they are allowed. */
async function secretNames(host: Host, root: string): Promise<string[]> {
  const [{ secretsOf }, { dotenvFilesIn }] = [
    await import("../credentials/file"),
    await import("../credentials/project"),
  ];
  const keys = dotenvFilesIn(root).files.flatMap((file) => secretsOf(file).flatMap(({ name }) => name ?? []));
  const variables = [...host.env].filter(([name, value]) => !["plain", "own"].includes(classify(name, value).class));
  return [...keys, ...variables.map(([name]) => name)];
}

async function namesOf(host: Host, kind: string): Promise<string[]> {
  if (kind === "grants") return [...GRANT_NAMES];
  const { definitions, root } = await loadConfiguration(host, {});
  if (kind === "allowable") return [...GRANT_NAMES, ...HOST_SETS.keys(), ...(await secretNames(host, root))];
  if (kind === "profiles") return profileNames(definitions);
  if (kind !== "variables") return [];
  const layers = [...definitions.values()].flat();
  return [
    ...host.env.keys(),
    ...layers.flatMap(({ settings }) => Object.keys({ ...settings.env, ...settings.secrets })),
  ];
}

/** What the completion scripts call. It only reads, and says nothing of a fault, which would garble the prompt. */
export async function names(kind: string): Promise<void> {
  try {
    const host = readHost();
    const mask = maskerFor(host.env);
    const offered = [...new Set(await namesOf(host, kind))].filter((it) => PLAIN_NAME.test(it) && mask(it) === it);
    if (offered.length > 0) print(offered.sort());
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
  }
}
