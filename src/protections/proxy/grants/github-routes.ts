// Which requests may use the GitHub token.
import type { ProxiedRequest } from "../../bound-secret";
import { isRead, plainPath, UNCLEAR_PATH } from "./request-path";

/** Matches a path that starts with one of the patterns. A route may end in a format, as in `keys.json`. */
const routes = (patterns: string): RegExp => new RegExp(`^(${patterns.trim().split(/\s+/).join("|")})($|[/.])`, "s");

/** What a route belongs to: a repository, an organisation, an enterprise or the user. */
const OWNER = /^(repos\/[^/]+\/[^/]+|(repositories|orgs|organizations|enterprises)\/[^/]+|user)\//;

const OWNERS_CREDENTIALS = routes(`
  keys gpg_keys ssh_signing_keys hooks credential-authorizations personal-access-token(s|-requests) private-registries
  (actions|agents|codespaces|dependabot|environments(/.+)?)/(organization-)?secrets secret-scanning
  actions/runners/(registration-token|remove-token|generate-jitconfig|downloads) actions/oidc codespaces
  audit-log/stream(s|-key) migrations import`);

const OTHER_CREDENTIALS = routes(`
  authorizations applications app app-manifests installations? credentials admin login setup manage
  copilot_internal/(v\\d+/)?token`);

/** Below a repository, these change its files or refs unless they are only read. */
const WRITES_CONTENTS = routes(
  "contents git branches merges merge-upstream releases tags pulls/[^/]+/(merge|update-branch) code-scanning/.+/commits",
);

const CREDENTIAL_ROUTE = "the github grant refuses routes that create or reveal credentials";
const OTHER_REPOSITORY = "the github grant writes only to this project's remotes; add the remote and launch again";

function apiRefusal(method: string, path: string, repositories: readonly string[]): string | undefined {
  const owner = OWNER.exec(path)?.[1];
  if (owner === undefined) return OTHER_CREDENTIALS.test(path) ? CREDENTIAL_ROUTE : undefined;
  const route = path.slice(owner.length + 1);
  if (OWNERS_CREDENTIALS.test(route)) return CREDENTIAL_ROUTE;
  // A repository's number says nothing about which one it is.
  const isOwn = repositories.some((repository) => owner === `repos/${repository}`);
  return !isOwn && !isRead(method) && WRITES_CONTENTS.test(route) ? OTHER_REPOSITORY : undefined;
}

function gitRefusal({ method, url }: ProxiedRequest, path: string, repositories: readonly string[]) {
  if (/^(login|settings|sessions?|setup|manage)(\/|$)/.test(path)) return CREDENTIAL_ROUTE;
  const [owner, name = "", ...rest] = path.split("/");
  if (repositories.includes(`${owner}/${name.replace(/\.git$/, "")}`)) return undefined;
  const startsPush = url.searchParams.getAll("service").some((service) => service !== "git-upload-pack");
  const isFetch = isRead(method) ? !startsPush : rest.join("/") === "git-upload-pack";
  return isFetch ? undefined : OTHER_REPOSITORY;
}

/** `repositories` are the project's own at this host, as `owner/name` in lower case. */
export function githubRefusal(request: ProxiedRequest, host: string, repositories: readonly string[]) {
  const path = plainPath(request.url);
  if (path === undefined) return UNCLEAR_PATH;
  const apiPath = path.replace(/^api(\/(v3|uploads))?(\/|$)/, "");
  const isApiHost = [`api.${host}`, `uploads.${host}`].includes(request.url.host);
  const isApi = isApiHost || (apiPath !== path && host !== "github.com");
  return isApi ? apiRefusal(request.method, apiPath, repositories) : gitRefusal(request, path, repositories);
}
