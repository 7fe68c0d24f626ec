// Prints the configuration as the base commit has it. The working tree may be a pull request's, so it is never read.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { envWithoutInputs, input, refuse } from "./inputs.mjs";

const { env } = process;

/** @typedef {{ revision: string | undefined, url: string | undefined }} Base */

/** @param {string} eventFile @returns {Base} */
function githubBase(eventFile) {
  const event = JSON.parse(readFileSync(eventFile, "utf8"));
  const revision = event.pull_request?.base.sha ?? event.merge_group?.base_sha ?? env.GITHUB_SHA;
  return { revision, url: `${env.GITHUB_SERVER_URL}/${env.GITHUB_REPOSITORY}` };
}

/** Not the merge base, since the author chooses that and could pick an older, looser file. @returns {Base} */
function gitlabBase() {
  const branch = env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME || env.CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME;
  const revision = env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA || (branch ? `refs/heads/${branch}` : env.CI_COMMIT_SHA);
  return { revision, url: env.CI_REPOSITORY_URL };
}

/** `settings` go through the environment, since they hold a token. @param {string[]} args @param {string[][]} settings */
function git(args, settings = []) {
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  const own = { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: `${settings.length}`, GIT_TERMINAL_PROMPT: "0" };
  const { status, stdout } = spawnSync("git", args, { env: { ...envWithoutInputs(), ...own } });
  return status === 0 ? stdout : undefined;
}

/** Into a repository of its own, or the job's would become shallow. @param {string} revision @param {string} url */
function fetchCommit(revision, url) {
  const folder = mkdtempSync(join(tmpdir(), "envgate-base-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const basic = Buffer.from(`x-access-token:${input("TOKEN")}`).toString("base64");
  const signIn = input("TOKEN") ? [[`http.${url}.extraheader`, `Authorization: basic ${basic}`]] : [];
  const options = ["--git-dir", folder];
  git(["init", "--bare", folder]);
  if (!git([...options, "fetch", "--depth=1", "--", "base", revision], [["remote.base.url", url], ...signIn])) {
    refuse(`cannot fetch the base commit, ${revision}. Check that the job's token may read the repository.`);
  }
  return { options, commit: "FETCH_HEAD" };
}

const { revision, url } = env.GITHUB_EVENT_PATH ? githubBase(env.GITHUB_EVENT_PATH) : gitlabBase();
if (!revision || !url) refuse("cannot tell the base commit. Run this in GitHub Actions or GitLab CI.");
const isLocal = /^[\da-f]+$/.test(revision) && git(["cat-file", "-e", `${revision}^{commit}`]);
const { options, commit } = isLocal ? { options: [], commit: revision } : fetchCommit(revision, url);

const named = input("CONFIG").trim().replace(/^\.\//, "");
const path = named || "envgate.toml";
const text = git([...options, "cat-file", "blob", `${commit}:${path}`]);
if (text) {
  process.stderr.write(`envgate: using ${path} from ${revision}\n`);
  process.stdout.write(text);
} else if (!named && git([...options, "ls-tree", "--full-tree", commit, "--", path])?.length === 0) {
  process.stderr.write(`envgate: ${revision} has no ${path}, so the defaults apply\n`);
} else {
  refuse(`cannot read ${path} in ${revision}. Merge it into the base branch first.`);
}
