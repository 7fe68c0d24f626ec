// Prints the configuration as the base commit has it. The working tree may be a pull request's, so it is never read.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../base/errors";
import type { Host } from "../base/host";
import { PROJECT_FILE } from "../config/project";
import { runHelper } from "../system/helper";
import { helperEnv } from "../system/helper-env";
import { readHost } from "../system/host";
import { say } from "../system/messages";
import { requireProgram } from "../system/program";
import { baseOf } from "./event";
import { inputOf, withoutInputs } from "./inputs";

const TIMEOUT_SECONDS = 600;

type Setting = readonly [key: string, value: string];

/** Undefined if git fails. `settings` go through the environment, since they hold a token. */
async function git(host: Host, args: readonly string[], settings: readonly Setting[] = []) {
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  const own = { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: `${settings.length}`, GIT_TERMINAL_PROMPT: "0" };
  const env = helperEnv(withoutInputs(host), "permissive", own);
  const invocation = { program: requireProgram("git", host), argv: ["git", ...args], env };
  const { failure, stdout } = await runHelper(invocation, { timeoutSeconds: TIMEOUT_SECONDS });
  return failure ? undefined : stdout;
}

/** Into a repository of its own, or the job's would become shallow. Gives git's options for that repository. */
async function fetchCommit(host: Host, revision: string, url: string): Promise<string[]> {
  const folder = mkdtempSync(join(tmpdir(), "envgate-base-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const token = inputOf(host, "TOKEN");
  const basic = Buffer.from(`x-access-token:${token}`).toString("base64");
  const signIn: Setting[] = token ? [[`http.${url}.extraheader`, `Authorization: basic ${basic}`]] : [];
  const options = ["--git-dir", folder];
  await git(host, ["init", "--bare", folder]);
  const fetch = [...options, "fetch", "--depth=1", "--", "base", revision];
  if (await git(host, fetch, [["remote.base.url", url], ...signIn])) return options;
  throw new UserError(
    `cannot fetch the base commit, ${revision}.`,
    "Check that the job's token may read the repository.",
  );
}

export async function printBaseConfig(): Promise<void> {
  const host = readHost();
  const { revision, url } = baseOf(host);
  if (!revision || !url)
    throw new UserError("cannot tell the base commit.", "Run this in GitHub Actions or GitLab CI.");
  const isLocal = /^[\da-f]+$/.test(revision) && (await git(host, ["cat-file", "-e", `${revision}^{commit}`]));
  const [options, commit] = isLocal ? [[], revision] : [await fetchCommit(host, revision, url), "FETCH_HEAD"];

  const named = inputOf(host, "CONFIG").trim().replace(/^\.\//, "");
  const path = named || PROJECT_FILE;
  const bytes = await git(host, [...options, "cat-file", "blob", `${commit}:${path}`]);
  if (bytes) {
    say(`using ${path} from ${revision}`);
    process.stdout.write(bytes);
    return;
  }
  const isAbsent = (await git(host, [...options, "ls-tree", "--full-tree", commit, "--", path]))?.length === 0;
  if (named || !isAbsent)
    throw new UserError(`cannot read ${path} in ${revision}.`, "Merge it into the base branch first.");
  say(`${revision} has no ${path}, so the defaults apply`);
}
