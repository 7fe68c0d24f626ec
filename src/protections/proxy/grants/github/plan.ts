// The github grant: git and gh get a placeholder for the user's token.
import { UserError } from "../../../../base/errors";
import { pathsOf } from "../../../../base/host";
import { isHandedOver } from "../../../../policy/decision";
import { redact } from "../../../../policy/detect/redact";
import type { EnvEdit } from "../../../../policy/env-builder";
import { hasOwnHome } from "../../../../policy/profile";
import type { BoundSecret } from "../../../bound-secret";
import { agentContext, type LaunchFacts } from "../../../facts";
import { type GrantInput, type GrantPlan, githubPlaceholder, grantEdit, variableSecret } from "../grant";
import type { Started } from "../started";
import { githubGitSettings } from "./git";
import { GITHUB, isAtHost, isCloud, isHostName, knownHosts, namedHost, readGhFile, tokenVariables } from "./hosts";
import { GithubProject } from "./project";
import { apiPathOf, githubRefusal } from "./refusal";

/** Archives, release files and LFS objects. GitHub's replies carry what these need, so they get no token. */
const DOWNLOAD_HOSTS = [
  "codeload.github.com",
  "lfs.github.com",
  "*.githubusercontent.com",
  "github-cloud.s3.amazonaws.com",
];

/** Job logs and artifacts. Anyone can have a name there, so only those that GitHub redirects to are allowed. */
const LOG_STORAGE = "*.blob.core.windows.net";

const TOKEN_MEMBERS = ["temp_clone_token", "temp_download_token"];

const GH_PREFERENCES = ["aliases", "editor", "pager", "prompt", "prefer_editor_prompt", "spinner", "telemetry"];

const boundHosts = (host: string): string[] => (isCloud(host) ? [host, `api.${host}`, `uploads.${host}`] : [host]);

/** gh reads its token from here where an agent has removed the variable, and then asks no keyring. JSON is YAML. */
function ghFiles(facts: LaunchFacts, hosts: readonly string[], placeholder: string): Record<string, unknown> {
  const own = hasOwnHome(facts.profile) ? {} : readGhFile(facts, "config.yml");
  const isPlain = (text: string | undefined): boolean => text !== undefined && redact(text) === text;
  const preferences = GH_PREFERENCES.filter((key) => isPlain(JSON.stringify(own[key]))).map((key) => [key, own[key]]);
  const account = { oauth_token: placeholder, user: "x-access-token", git_protocol: "https" };
  return {
    "config.yml": { ...Object.fromEntries(preferences), version: "1" },
    "hosts.yml": Object.fromEntries(hosts.map((host) => [host, account])),
  };
}

function variableEdits(input: GrantInput, hosts: readonly string[], placeholder: string) {
  const { facts, earlier } = input;
  const signIn = facts.recognition?.agent.signIn(agentContext(facts)) ?? [];
  const names = [...new Set(hosts.flatMap(tokenVariables))];
  // A placeholder would be no use at the agent's own model host.
  const replaced = names.filter((name) => !signIn.includes(name));
  const held = earlier.env.decisions().filter((it) => names.includes(it.name) && signIn.includes(it.name));
  const env: EnvEdit[] = replaced
    .filter((name) => name.startsWith("GH_") || earlier.env.decision(name))
    .map((name) => grantEdit(input, "github", name, placeholder));
  const warnings = held
    .filter(isHandedOver)
    .map(({ name }) => `the agent signs in with ${name}, so it holds that token in spite of the github grant.`);
  return { env, warnings };
}

export function planGithub(input: GrantInput, started: Started | undefined): GrantPlan {
  const { facts, earlier } = input;
  const { join } = pathsOf(facts.host);
  const { accounts, remotes = [], gitSettings = [] } = started ?? {};
  const hosts = accounts?.map(({ host }) => host) ?? knownHosts(facts);
  const placeholder = githubPlaceholder(input);
  const folder = join(earlier.launchFilesDir, "gh");
  const named = namedHost(facts);
  const variables = variableEdits(input, hosts, placeholder);

  function boundSecret(host: string): BoundSecret {
    const token = accounts?.find((it) => it.host === host)?.token;
    const repositories = remotes.filter((remote) => isAtHost(remote, host)).map(({ path }) => path);
    const project = new GithubProject(host, repositories, placeholder);
    return {
      name: "github",
      hosts: boundHosts(host),
      placeholder,
      value: typeof token === "string" ? variableSecret(input, token) : token,
      redirectHosts: [LOG_STORAGE],
      refusal: (request) => githubRefusal(request, project),
      // The guard's copy of a .bashrc sets the variable to the filler.
      authorizationFor({ url }, given) {
        if (given === "nothing" || !facts.profile.traits.isGuarded) return undefined;
        const isApi = apiPathOf(project, url) !== undefined;
        return isApi ? `Bearer ${placeholder}` : `Basic ${btoa(`x-access-token:${placeholder}`)}`;
      },
      hiddenMembers: (url) => (apiPathOf(project, url) === undefined ? [] : TOKEN_MEMBERS),
    };
  }

  return {
    name: "github",
    summary:
      "git and gh read with your token, and write code, pull requests, issues and releases of this project's remotes",
    briefLine:
      "git and gh are signed in to GitHub through a placeholder token. You can read, and on this project's remotes push and work on pull requests, issues, labels and releases, and re-run checks. Any other change is refused: ask the user to make it.",
    boundSecrets: hosts.map(boundSecret),
    access: { hosts: [...hosts.flatMap(boundHosts), ...(hosts.includes(GITHUB) ? DOWNLOAD_HOSTS : [])] },
    env: [
      ...variables.env,
      grantEdit(input, "github", "GH_CONFIG_DIR", folder),
      ...(named ? [grantEdit(input, "github", "GH_HOST", named)] : []),
    ],
    files: Object.entries(ghFiles(facts, hosts, placeholder)).map(([name, content]) => ({
      path: join(folder, name),
      content: () => JSON.stringify(content),
    })),
    gitSettings: hosts.flatMap((host) => githubGitSettings(host, placeholder, remotes, gitSettings)),
    warnings: variables.warnings,
    refusals:
      named && !isHostName(named)
        ? [new UserError("GH_HOST is not a host name.", "Write it as github.example.com, with no https://.")]
        : [],
  };
}
