// What the runner says of the change that the job is for.
import { asText, parseJson, type Table, valueAt } from "../base/data";
import type { Host } from "../base/host";
import { tryReadText } from "../system/files";

/** Undefined outside GitHub Actions. */
function githubEvent({ env }: Host): Table | undefined {
  const file = env.get("GITHUB_EVENT_PATH");
  return file ? parseJson(tryReadText(file)) : undefined;
}

export interface Base {
  readonly revision: string | undefined;
  readonly url: string | undefined;
}

/** Not the merge base, since the author chooses that and could pick an older, looser file. */
export function baseOf(host: Host): Base {
  const variable = (name: string): string | undefined => host.env.get(name) || undefined;
  const event = githubEvent(host);
  if (event) {
    const named = valueAt(event, "pull_request", "base", "sha") ?? valueAt(event, "merge_group", "base_sha");
    const url = `${variable("GITHUB_SERVER_URL")}/${variable("GITHUB_REPOSITORY")}`;
    return { revision: asText(named) ?? variable("GITHUB_SHA"), url };
  }
  const branch =
    variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME") ?? variable("CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME");
  const ofBranch = branch ? `refs/heads/${branch}` : variable("CI_COMMIT_SHA");
  return { revision: variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA") ?? ofBranch, url: variable("CI_REPOSITORY_URL") };
}

const differ = (a: unknown, b: unknown): boolean => Boolean(a && b) && a !== b;

/** Why the runner gives this job none of the project's secrets. Undefined if it does give them. */
export function reasonForNoSecrets(host: Host): string | undefined {
  const { env } = host;
  if (differ(env.get("CI_MERGE_REQUEST_SOURCE_PROJECT_ID"), env.get("CI_MERGE_REQUEST_PROJECT_ID")))
    return "This merge request comes from a fork, so it gets no secrets from the project.";
  const request = valueAt(githubEvent(host), "pull_request");
  if (!request || env.get("GITHUB_EVENT_NAME") === "pull_request_target") return undefined;
  if (env.get("GITHUB_ACTOR") === "dependabot[bot]")
    return "This pull request is Dependabot's, so it gets no secrets from the project.";
  const [head, base] = ["head", "base"].map((side) => valueAt(request, side, "repo", "full_name"));
  // `fork` alone is true for a branch of a repository that is itself a fork.
  const isFork = head ? differ(head, base ?? env.get("GITHUB_REPOSITORY")) : valueAt(request, "head", "repo", "fork");
  return isFork ? "This pull request comes from a fork, so it gets no secrets from the project." : undefined;
}
