import { expect, it } from "vitest";
import { npmRefusal } from "../../src/protections/proxy/grants/npm/routes";
import { githubVerdict } from "./support";

const request = (method, address) => ({ method, url: new URL(`https://${address}`) });

it.each(["ghe.test:443", "ghe.test."])("judges a push as a push when GH_HOST is %s", async (host) => {
  const push = (name) => githubVerdict(`POST ghe.test/${name}.git/git-receive-pack`, "0000", host);
  expect(await push("me/app")).toBeUndefined();
  expect(await push("other/lib")).toContain("only to this project's remotes");
});

it.each([
  "repos/me/app/environments/%23a/secrets/KEY",
  "repos/me/app/environments/a%0Ab/secrets/KEY",
  "repos/other/lib/code-scanning/alerts/1/autofix/commits",
])("refuses a write to %s", async (path) => {
  expect(await githubVerdict(`PUT api.github.com/${path}`)).toContain("the github grant");
});

it("does not take a repository's archive for a package's tarball", () => {
  const archive = request("GET", "lab.test/team/app/-/archive/main/app-main.tgz");
  expect(npmRefusal(archive, "api/v4/packages/npm")).toContain("only the registry's own path");
});

it("does not take a file's escaped name for the audit route", () => {
  const file = request("POST", "lab.test/api/v4/projects/1/repository/files/a%2F-%2Fnpm%2Fv1%2Fsecurity%2Faudits");
  expect(npmRefusal(file, "")).toContain("only installing and auditing");
});
