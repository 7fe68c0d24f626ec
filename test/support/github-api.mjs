// A small GitHub that answers GraphQL from the published schema, and the REST routes of gh's everyday commands.
import fs from "node:fs";
import {
  buildSchema,
  execute,
  getNullableType,
  isEnumType,
  isLeafType,
  isListType,
  isNonNullType,
  parse,
} from "graphql";

export const DESCRIPTIONS = "/var/tmp/envgate-extras/github-descriptions";

export const githubSchema = () =>
  buildSchema(fs.readFileSync(`${DESCRIPTIONS}/schema.graphql`, "utf8"), { assumeValid: true });

const DATE = "2020-01-01T00:00:00Z";
const SCALARS = { Int: 0, Float: 0, Boolean: false, DateTime: DATE };

/** A field that the data lacks is empty, as far as its type allows. */
function fieldResolver(source, args, _context, { fieldName, returnType }) {
  const value = typeof source[fieldName] === "function" ? source[fieldName](args) : source[fieldName];
  const type = getNullableType(returnType);
  if (value !== undefined) return value;
  if (isListType(type)) return [];
  if (!isNonNullType(returnType)) return null;
  if (isEnumType(type)) return type.getValues()[0].value;
  return isLeafType(type) ? (SCALARS[type.name] ?? "") : {};
}

const nodes = new Map();
const node = (__typename, id, fields) => nodes.set(id, { __typename, id, ...fields }).get(id);
const viewer = node("User", "U_me", { login: "me" });

function repository(nameWithOwner, parent) {
  const [login, name] = nameWithOwner.split("/");
  const url = `https://github.com/${nameWithOwner}`;
  const self = node("Repository", `R_${login}_${name}`, {
    ...{ nameWithOwner, name, url, parent, databaseId: nodes.size, owner: { __typename: "User", login } },
    ...{ defaultBranchRef: { name: "main" }, viewerPermission: "WRITE", hasIssuesEnabled: true },
  });
  const check = { __typename: "CheckRun", name: "build", status: "COMPLETED", conclusion: "SUCCESS" };
  const commit = { oid: "1", statusCheckRollup: { contexts: { nodes: [check] } } };
  self.pullRequest = node("PullRequest", `PR_${login}_${name}`, {
    ...{ number: 1, title: "A title", url: `${url}/pull/1`, state: "OPEN", mergeStateStatus: "CLEAN", author: viewer },
    ...{ repository: self, headRepository: self, headRefName: "fix", baseRefName: "main" },
    commits: { nodes: [{ commit }], totalCount: 1 },
  });
  return self;
}

const upstream = repository("up/app");
const repositories = [upstream, repository("me/app", upstream), repository("other/lib")];

/** Gives the function that answers a request. `note` is told each mutation that it runs. */
export function githubApi(note) {
  const schema = githubSchema();
  const mutations = Object.keys(schema.getMutationType().getFields()).map((name) => [
    name,
    ({ input }) => {
      note(name);
      const { pullRequest, url } = nodes.get(input.repositoryId) ?? {};
      return { pullRequest, issue: { url: `${url}/issues/2` }, commentEdge: { node: { url: "https://github.com/c" } } };
    },
  ]);
  const rootValue = {
    ...Object.fromEntries(mutations),
    viewer,
    node: ({ id }) => nodes.get(id),
    repository: ({ owner, name }) => repositories.find((it) => it.nameWithOwner === `${owner}/${name}`),
  };
  const actions = "https://api.github.com/repos/me/app/actions";
  const job = { id: 6, name: "build", status: "completed", conclusion: "success", steps: [] };
  const rest = {
    "runs/5": { id: 5, workflow_id: 4, status: "completed", jobs_url: `${actions}/runs/5/jobs`, run_started_at: DATE },
    "runs/5/jobs": { total_count: 1, jobs: [job] },
    "workflows/4": { id: 4, name: "CI" },
    releases: { html_url: "https://github.com/me/app/releases/tag/v1" },
    "me/app": { name: "app", temp_clone_token: "a-clone-token" },
  };
  return async ({ hostname, pathname }, body, response) => {
    if (pathname.endsWith("/logs") && hostname === "api.github.com")
      return response.writeHead(302, { location: `https://results1.blob.core.windows.net${pathname}` }).end();
    if (pathname.endsWith("/runs/5/logs")) return response.end(Buffer.from(`PK\x05\x06${"\0".repeat(18)}`));
    if (pathname.endsWith("/logs")) return response.end("a line of the log\n");
    const { query, variables: variableValues } = pathname === "/graphql" ? JSON.parse(body) : {};
    const reply = query
      ? await execute({ schema, document: parse(query), rootValue, variableValues, fieldResolver })
      : Object.entries(rest).find(([ending]) => pathname.endsWith(`/${ending}`))?.[1];
    response.writeHead(reply ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(reply ?? {}));
  };
}
