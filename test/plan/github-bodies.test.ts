// The github grant's rules for requests whose body decides.
import { describe, expect, it } from "vitest";
import { githubVerdict } from "./support";

const graphql = (query, variables = {}) => githubVerdict("POST api.github.com/graphql", { query, variables });
const comment = (id) => `addComment(input: { subjectId: "${id}", body: "a" }) { clientMutationId }`;

describe("GraphQL", () => {
  it.each([
    '{ repository(owner: "other", name: "lib") { description } }',
    `mutation { __typename ${comment("in me/app")} }`,
    `mutation { ${comment("from me/app")} }`,
    'mutation { createPullRequest(input: { repositoryId: "in up/app", headRefName: "me:fix" }) { clientMutationId } }',
    'mutation { createIssue(input: { repositoryId: "in me/app", projectIds: [] }) { clientMutationId } }',
  ])("allows %s", async (query) => expect(await graphql(query)).toBeUndefined());

  it.each([
    ['mutation { addComment: deleteRef(input: { refId: "in me/app" }) { clientMutationId } }', "deleteRef"],
    ["mutation { ...a } fragment a on Mutation { ...a ... { archiveRepository { a } } }", "archiveRepository"],
    [`query a { viewer { id } } mutation b { ${comment("in other/lib")} }`, "this project's remotes"],
    [`mutation { ${comment("in me/app")} b: ${comment("unknown")} }`, "this project's remotes"],
    ['mutation($id: ID = "in other/lib") { addComment(input: { subjectId: $id }) { a } }', "this project's remotes"],
    ['mutation { addSubIssue(input: { issueId: "in me/app", subIssueId: "in other/lib" }) { a } }', "remotes"],
    ['mutation { mergePullRequest(input: { pullRequestId: "from me/app" }) { a } }', "this project's remotes"],
    ['mutation { createPullRequest(input: { repositoryId: "in up/app", headRefName: "fix" }) { a } }', "remotes"],
    ['mutation { updateIssue(input: { id: "in me/app", projectIds: ["a"] }) { a } }', "with projectIds"],
    ["{ viewer { repositories { nodes { name: tempCloneToken } } } }", "credentials"],
    ["mutation {", "cannot read"],
    [`${"{ a ".repeat(9000)}${"}".repeat(9000)}`, "cannot read"],
  ])("refuses case %#", async (query, reason) => expect(await graphql(query)).toContain(reason));

  it("judges variables that come as text, and refuses a batch or a query in the URL", async () => {
    const query = "mutation($input: A) { addComment(input: $input) { a } }";
    expect(await graphql(query, '{"input":{"subjectId":"in me/app"}}')).toBeUndefined();
    expect(await graphql(query, '{"input":{"subjectId":"in other/lib"}}')).toContain("remotes");
    expect(await githubVerdict("POST api.github.com/graphql", [{ query: "{ a }" }])).toContain("cannot read");
    expect(await githubVerdict("POST api.github.com/graphql?query=a", { query: "{ a }" })).toContain("cannot read");
  });
});

describe("a push", () => {
  const line = (text) => (text.length + 4).toString(16).padStart(4, "0") + text;
  const [some, none] = ["1".repeat(40), "0".repeat(40)];
  const push = (repository, ...commands) =>
    githubVerdict(`POST github.com/${repository}.git/git-receive-pack`, `${commands.map(line).join("")}0000PACK`);

  it("may delete any branch but the default one, by git or by REST", async () => {
    expect(
      await push("me/app", `${some} ${none} refs/heads/fix\0a`, `${none} ${some} refs/heads/trunk`),
    ).toBeUndefined();
    expect(await push("me/app", `${none} ${some} refs/heads/a\0a`, `${some} ${none} refs/heads/trunk\n`)).toContain(
      "default",
    );
    expect(await githubVerdict("DELETE api.github.com/repos/me/app/git/refs/heads%2Ftrunk")).toContain("default");
  });

  it("is refused if it has a line that is no plain command", async () => {
    expect(
      await push("me/app", "push-cert\0a", `${some} ${none.slice(20)}`, `${none.slice(20)} refs/heads/trunk\n`),
    ).toContain("cannot read");
  });

  it("may go to the user's own fork of a remote, and to nobody else's", async () => {
    expect(await push("viewer/fork-of-app", `${none} ${some} refs/heads/a`)).toBeUndefined();
    for (const other of ["stranger/fork-of-app", "viewer/lib"])
      expect(await push(other, `${none} ${some} refs/heads/a`)).toContain("this project's remotes");
  });
});

it("LFS downloads from any repository, and uploads to the project's", async () => {
  const batch = (operation) => githubVerdict("POST github.com/other/lib.git/info/lfs/objects/batch", { operation });
  expect(await batch("download")).toBeUndefined();
  expect(await batch("upload")).toContain("this project's remotes");
});

it("a fork goes to the user's own account", async () => {
  expect(await githubVerdict("POST api.github.com/repos/me/app/forks", {})).toBeUndefined();
  expect(await githubVerdict("POST api.github.com/repos/me/app/forks", { organization: "a" })).toContain(
    "organisation",
  );
});
