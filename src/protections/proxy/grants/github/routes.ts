// GitHub's REST routes: the writes that the grant allows, and the reads that it refuses. It is pure.

/** Matches a path that starts with one of the patterns. A route may end in a format, as in `keys.json`. */
const prefixes = (patterns: string): RegExp => new RegExp(`^(${patterns.trim().split(/\s+/).join("|")})($|[/.])`, "s");

/** What a route belongs to: a repository, an organisation, an enterprise or the user. */
const OWNER = /^(repos\/[^/]+\/[^/]+|(repositories|orgs|organizations|enterprises)\/[^/]+|user)\//;

const OWNERS_CREDENTIALS = prefixes(`
  keys gpg_keys ssh_signing_keys hooks credential-authorizations personal-access-token(s|-requests) private-registries
  (actions|agents|codespaces|dependabot|environments(/.+)?)/(organization-)?secrets secret-scanning
  actions/runners/(registration-token|remove-token|generate-jitconfig|downloads) actions/oidc codespaces
  audit-log/stream(s|-key) migrations import`);

const OTHER_CREDENTIALS = prefixes(`
  authorizations applications app app-manifests installations? credentials admin login setup manage
  copilot_internal/(v\\d+/)?token`);

export function concernsCredentials(path: string): boolean {
  const owner = OWNER.exec(path)?.[0];
  return owner === undefined ? OTHER_CREDENTIALS.test(path) : OWNERS_CREDENTIALS.test(path.slice(owner.length));
}

/** Below one of the project's repositories. `N` is a number, and `*` a name, which may have slashes. */
const WRITES = {
  POST: `git/(blobs|trees|commits|tags|refs) merges merge-upstream forks
    pulls pulls/N/(comments|comments/N/replies|requested_reviewers|requested_reviewers/rerequest|reviews|reviews/N/events)
    issues issues/N/(assignees|comments|labels|sub_issues) commits/[^/]+/comments labels
    (issues|issues/comments|pulls/comments|comments|releases)/N/reactions releases releases/(generate-notes|N/assets)
    actions/(jobs|runs)/N/rerun actions/runs/N/rerun-failed-jobs check-(runs|suites)/N/rerequest`,
  PATCH: "git/refs/* (pulls|issues)/N (pulls/|issues/)?comments/N labels/* releases/N releases/assets/N",
  PUT: "contents/* pulls/N/(merge|merge-async|update-branch|reviews/N) issues/N/(labels|lock)",
  DELETE: `git/refs/* contents/* pulls/N/(requested_reviewers|reviews/N) issues/N/(assignees|labels|labels/*|lock|sub_issue)
    (pulls/|issues/)?comments/N (issues|issues/comments|pulls/comments|comments|releases)/N/reactions/N
    labels/* releases/N releases/assets/N`,
};

const wholePaths = (patterns: string): RegExp =>
  new RegExp(`^(${patterns.replaceAll("N", "\\d+").replaceAll("*", ".+").split(/\s+/).join("|")})$`, "s");

const ALLOWED_WRITES = new Map(Object.entries(WRITES).map(([method, patterns]) => [method, wholePaths(patterns)]));

export const isAllowedWrite = (method: string, route: string): boolean =>
  ALLOWED_WRITES.get(method)?.test(route) === true;

/** These change nothing, although they are sent by POST. */
export const isRendering = (method: string, path: string): boolean =>
  method === "POST" && /^markdown(\/raw)?$/.test(path);
