// Decides whether a request may use the GitHub token. What is not listed as allowed is refused.
import { asText, isTable, valueAt } from "../../../../base/data";
import type { ProxiedRequest } from "../../../bound-secret";
import { isRead, plainPath, UNCLEAR_PATH } from "../request-path";
import type { Mutation } from "./graphql";
import type { GithubProject } from "./project";
import { deletedRefs, hasAllCommands } from "./push";
import { concernsCredentials, isAllowedWrite, isRendering } from "./routes";

type Verdict = Promise<string | undefined>;

/** For each body that is read, and for the commands of a push. */
export const LARGEST_BODY = 2 ** 20;
const MOST_MUTATIONS = 20;

const BY_HAND = "the user can do it in their own terminal, with gh or git, or on GitHub's site";
const refused = (what: string): string => `the github grant does not allow ${what}; ${BY_HAND}`;

const CREDENTIALS = refused("what creates or reveals credentials");
const UNLISTED = refused("this change");
const OTHER_REPOSITORY = `the github grant writes only to this project's remotes; ${BY_HAND}`;
const UNREADABLE = `the github grant cannot read this body: it is not valid, or is over ${LARGEST_BODY / 2 ** 20} MiB`;

async function deletionRefusal(request: ProxiedRequest, project: GithubProject, repository: string, refs: string[]) {
  const branches = refs.filter((ref) => !/^(refs\/)?tags\//.test(ref)).map((ref) => ref.toLowerCase());
  if (branches.length === 0) return undefined;
  const defaults = await project.defaultBranches(request, repository);
  if (!defaults) return refused("deleting a branch while GitHub does not say which is the default");
  const isDefault = (ref: string): boolean => defaults.includes(ref.replace(/^(refs\/)?(heads\/)?/, ""));
  return branches.some(isDefault) ? refused("deleting the default branch") : undefined;
}

async function mutationRefusal(request: ProxiedRequest, project: GithubProject, mutation: Mutation): Verdict {
  const { ALLOWED_MUTATIONS, ON_OWN_PULL_REQUEST } = await import("./graphql");
  const { name, input, targets, refusedInput } = mutation;
  if (!ALLOWED_MUTATIONS.includes(name)) return refused(`the mutation ${name.slice(0, 80)}`);
  if (refusedInput) return refused(`${name} with ${refusedInput}`);
  if (targets.length === 0) return OTHER_REPOSITORY;
  for (const id of targets) {
    const { kind, repository } = await project.placeOf(request, id);
    const opensFromFork =
      name === "createPullRequest" &&
      repository !== undefined &&
      (await project.isUpstream(request, repository, input.headRefName)) &&
      (!input.headRepositoryId || (await project.has(request, "id", input.headRepositoryId)));
    if (kind !== "project" && !opensFromFork && !(kind === "head" && ON_OWN_PULL_REQUEST.includes(name)))
      return OTHER_REPOSITORY;
  }
  return undefined;
}

async function graphqlRefusal(request: ProxiedRequest, project: GithubProject): Verdict {
  if (request.method !== "POST") return isRead(request.method) && !request.url.search ? undefined : UNLISTED;
  const { readGraphql } = await import("./graphql");
  const graphql = readGraphql(await request.json(LARGEST_BODY));
  if (!graphql || request.url.search) return UNREADABLE;
  if (graphql.readsCredential) return CREDENTIALS;
  if (graphql.mutations.length > MOST_MUTATIONS) return refused(`over ${MOST_MUTATIONS} mutations in one request`);
  for (const mutation of graphql.mutations) {
    const refusal = await mutationRefusal(request, project, mutation);
    if (refusal) return refusal;
  }
  return undefined;
}

/** GitHub also takes a parameter from the query, so a request that has one is not judged by its body. */
async function parameters(request: ProxiedRequest): Promise<unknown> {
  const body = request.url.search ? undefined : await request.json(LARGEST_BODY);
  return body === null ? {} : body;
}

async function apiRefusal(request: ProxiedRequest, project: GithubProject, path: string): Verdict {
  const { method } = request;
  if (path === "graphql") return graphqlRefusal(request, project);
  if (concernsCredentials(path)) return CREDENTIALS;
  if (isRead(method) || isRendering(method, path)) return undefined;
  const [, name, number, route = ""] = /^(?:repos\/([^/]+\/[^/]+)|repositories\/(\d+))\/(.+)/s.exec(path) ?? [];
  if (!isAllowedWrite(method, route)) return UNLISTED;
  // GitHub redirects to the number where a repository has been renamed.
  const isOwn = name ? project.repositories.includes(name) : await project.has(request, "databaseId", Number(number));
  if (!isOwn) {
    const body = name && route === "pulls" && (await parameters(request));
    if (!name || !isTable(body) || body.head_repo) return OTHER_REPOSITORY;
    // Without a head, GitHub itself refuses it and says why.
    return !("head" in body) || (await project.isUpstream(request, name, body.head)) ? undefined : OTHER_REPOSITORY;
  }
  if (route === "forks") {
    const body = await parameters(request);
    return isTable(body) && !asText(body.organization) ? undefined : refused("a fork into an organisation");
  }
  const ref = method === "DELETE" ? /^git\/refs\/(.+)/s.exec(route)?.[1] : undefined;
  if (ref === undefined) return undefined;
  return name ? deletionRefusal(request, project, name, [ref]) : UNLISTED;
}

async function gitRefusal(request: ProxiedRequest, project: GithubProject, path: string): Verdict {
  const { method, url } = request;
  if (/^(login|settings|sessions?|setup|manage)(\/|$)/.test(path)) return CREDENTIALS;
  const [, repository = "", route = ""] = /^([^/]+\/[^/]+?)(?:\.git)?\/(.+)/s.exec(path) ?? [];
  const startsPush = url.searchParams.getAll("service").some((service) => service !== "git-upload-pack");
  if (isRead(method) && !startsPush) return undefined;
  if (!isRead(method) && !(method === "POST" && /^(git-(upload|receive)-pack$|info\/lfs\/)/.test(route)))
    return UNLISTED;
  if (route === "git-upload-pack") return undefined;
  const isBatch = route === "info/lfs/objects/batch";
  if (isBatch && valueAt(await parameters(request), "operation") === "download") return undefined;
  if (!(await project.mayPushTo(request, repository))) return OTHER_REPOSITORY;
  if (route !== "git-receive-pack") return undefined;
  const commands = await request.start(hasAllCommands, LARGEST_BODY);
  const deleted = commands && deletedRefs(commands);
  return deleted ? deletionRefusal(request, project, repository, deleted) : UNREADABLE;
}

/** The path below the API's root. Undefined for git's and the site's own paths. */
export function apiPathOf({ host }: GithubProject, url: URL, path = plainPath(url) ?? ""): string | undefined {
  const inApi = path.replace(/^api(\/(v3|uploads))?(\/|$)/, "");
  const isApiHost = [`api.${host}`, `uploads.${host}`].includes(url.host);
  return isApiHost || (inApi !== path && host !== "github.com") ? inApi : undefined;
}

export async function githubRefusal(request: ProxiedRequest, project: GithubProject): Verdict {
  const path = plainPath(request.url);
  if (path === undefined) return UNCLEAR_PATH;
  const apiPath = apiPathOf(project, request.url, path);
  return apiPath === undefined ? gitRefusal(request, project, path) : apiRefusal(request, project, apiPath);
}
