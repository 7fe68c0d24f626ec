// The github grant's rules, run over GitHub's own description of its REST routes and its GraphQL schema.
import fs from "node:fs";
import { getNamedType, parse, validate } from "graphql";
import { expect } from "vitest";
import { ALLOWED_MUTATIONS, TARGET_INPUTS } from "../../src/protections/proxy/grants/github/graphql";
import { NODE_QUERY, REPOSITORY_QUERY } from "../../src/protections/proxy/grants/github/project";
import { itWith } from "../support/extras";
import { DESCRIPTIONS, githubSchema } from "../support/github-api.mjs";
import { ROOT } from "../support/world";
import { githubVerdict } from "./support";

const it = itWith(`${DESCRIPTIONS}/ready`);
const manual = () => fs.readFileSync(`${ROOT}/docs/grants.md`, "utf8").replace(/\s+/g, " ");

function writes(owner, repo) {
  const { paths } = JSON.parse(fs.readFileSync(`${DESCRIPTIONS}/api.github.com.json`, "utf8"));
  const fill = (path) => path.replace(/\{(\w+)\}/g, (_, name) => ({ owner, repo, ref: "heads/fix" })[name] ?? "7");
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).flatMap((method) =>
      method === "get" ? [] : `${method.toUpperCase()} api.github.com${fill(path)}`,
    ),
  );
}

async function allowed(lines, body) {
  const verdicts = await Promise.all(lines.map((line) => githubVerdict(line, body)));
  return lines.filter((_, index) => verdicts[index] === undefined && !/\/markdown/.test(lines[index]));
}

it("the docs count the allowed writes, and each is on the project's repository", async () => {
  const all = writes("me", "app");
  const passed = await allowed(all, {});
  expect(passed.filter((line) => !line.includes(" api.github.com/repos/me/app/"))).toEqual([]);
  expect(passed.filter((line) => /protection|collaborators|secrets|hooks|keys|transfer|dispatches/.test(line))).toEqual(
    [],
  );
  expect(manual()).toContain(`${passed.length} of the ${all.length} REST routes`);
});

it("on another repository, only a pull request from the project is allowed", async () => {
  expect(await allowed(writes("up", "app"), { head: "me:fix" })).toEqual(["POST api.github.com/repos/up/app/pulls"]);
  expect(await allowed(writes("up", "app"), { head: "fix" })).toEqual([]);
  expect(await allowed(writes("up", "unrelated"), { head: "me:fix" })).toEqual([]);
  expect(await allowed(writes("me", "other"), { head: "me:fix" })).toEqual([]);
});

it("each allowed mutation exists and names its target, and every other is refused", async () => {
  const schema = githubSchema();
  const fields = schema.getMutationType().getFields();
  const passedOn = async (id) => {
    const passed = [];
    for (const { name, args } of Object.values(fields)) {
      const ids = Object.keys(getNamedType(args[0].type).getFields()).filter((it) => TARGET_INPUTS.includes(it));
      const variables = { input: Object.fromEntries(ids.map((it) => [it, id])) };
      const query = `mutation($input: ${args[0].type}) { ${name}(input: $input) { clientMutationId } }`;
      if (!(await githubVerdict("POST api.github.com/graphql", { query, variables }))) passed.push(name);
    }
    return passed.sort();
  };
  expect(await passedOn("in me/app")).toEqual(ALLOWED_MUTATIONS.toSorted());
  expect(await passedOn("in other/lib")).toEqual([]);
  expect(manual()).toContain(`${ALLOWED_MUTATIONS.length} of the ${Object.keys(fields).length} GraphQL mutations`);
  for (const query of [NODE_QUERY, REPOSITORY_QUERY]) expect(validate(schema, parse(query))).toEqual([]);
});
