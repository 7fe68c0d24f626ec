import { describe, expect, it } from "vitest";
import { npmRefusal } from "../../src/protections/proxy/grants/npm/routes";
import { parseRemote } from "../../src/protections/proxy/grants/remotes";
import { githubVerdict } from "./support";

const lines = (text) => text.trim().split(/\s*\n\s*/);

function requestOf(line) {
  const [method, address] = line.split(" ");
  return { method, url: new URL(`https://${address}`) };
}

describe("the github grant's routes", () => {
  it.each(
    lines(`
      GET github.com/other/lib.git/info/refs?service=git-upload-pack
      POST github.com/other/lib.git/git-upload-pack
      GET github.com/Me/App/info/refs?service=git-receive-pack
      POST github.com/me/app.git/git-receive-pack
      POST github.com/me/app.git/info/lfs/objects/batch
      POST github.com/me/app.git/info/lfs/locks/verify
      POST api.github.com/graphql
      GET api.github.com/user
      POST api.github.com/repos/me/app/pulls
      PATCH api.github.com/repositories/1/issues/2
      GET api.github.com/repos/other/lib/contents/keys
      PUT api.github.com/repos/me/app/contents/actions/secrets
      DELETE api.github.com/repos/me/app/git/refs/heads/fix%2Fkeys
      GET api.github.com/repos/me/hooks/actions/runs
      POST uploads.github.com/repos/me/app/releases/1/assets
      POST ghe.test/api/graphql
      POST ghe.test/api/v3/repos/me/app/git/refs
      POST ghe.test/me/app.git/git-receive-pack`),
  )("allow %s", async (line) => expect(await githubVerdict(line)).toBeUndefined());

  it.each(
    lines(`
      GET github.com/other/lib.git/info/refs?service=git-receive-pack
      GET github.com/other/lib.git/info/refs?service=git-upload-pack&service=git-receive-pack
      POST github.com/me/app2.git/git-receive-pack
      POST github.com/me/app/../lib/git-receive-pack
      POST github.com/api/lib.git/git-receive-pack
      POST github.com/other/lib.git/info/lfs/objects/batch
      PUT api.github.com/repos/other/lib/contents/a
      PATCH api.github.com/repos/other/lib/git/refs/heads/main
      PUT api.github.com/repos/other/lib/pulls/1/merge
      PUT api.github.com/repositories/7/contents/a
      POST uploads.github.com/repos/other/lib/releases/1/assets
      PUT ghe.test/api/v3/repos/other/lib/contents/a
      POST ghe.test/other/lib.git/git-receive-pack`),
  )("refuse the write %s", async (line) => expect(await githubVerdict(line)).toContain("this project's remotes"));

  it.each(
    lines(`
      DELETE api.github.com/repos/me/app
      PATCH api.github.com/repos/me/app
      POST api.github.com/repos/me/app/invented-later
      DELETE api.github.com/repos/me/app/branches/main/protection
      PUT api.github.com/repos/me/app/pulls/1/reviews/2/dismissals
      POST api.github.com/gists
      PATCH ghe.test/api/v3/user
      POST github.com/me/app/settings/delete`),
  )("refuse %s, and say who can do it", async (line) => expect(await githubVerdict(line)).toContain("own terminal"));

  it.each(
    lines(`
      POST api.github.com/user/keys
      POST api.github.com/USER//Keys/
      POST api.github.com/user/%6beys
      POST api.github.com/user%2F%256beys
      POST api.github.com/user/keys.json
      POST api.github.com/user/keys;a
      POST api.github.com/a/%2e%2e/user/./gpg_keys
      POST api.github.com/api/v3/user/ssh_signing_keys
      POST api.github.com/repos/me/app/keys
      POST api.github.com/repositories/7/keys
      GET api.github.com/repos/me/app/hooks/1/config
      PUT api.github.com/repos/me/app/environments/a%2Fb/secrets/A
      GET api.github.com/repos/me/app/secret-scanning/alerts
      POST api.github.com/orgs/me/actions/runners/registration-token
      PUT api.github.com/organizations/7/dependabot/secrets/A
      POST api.github.com/app/installations/1/access_tokens
      PATCH api.github.com/applications/a/token
      GET api.github.com/copilot_internal/v2/token
      POST github.com/login/oauth/access_token
      POST ghe.test//API/v3/authorizations
      POST ghe.test/api/v3/admin/users/a/authorizations`),
  )("refuse the credential route %s", async (line) => expect(await githubVerdict(line)).toContain("credentials"));

  it("refuse a path whose dot segments only some servers would resolve", async () => {
    expect(await githubVerdict("PUT api.github.com/repos/me/app/..%2F..%2Fother/lib/contents/a")).toContain(
      "more than one way",
    );
  });
});

describe("the npm grant's routes", () => {
  const refusal = (line) => npmRefusal(requestOf(line), line.includes("corp.test") ? "api/npm" : "");

  it.each(
    lines(`
      GET npm.test/@me%2flib
      GET npm.test/@me/lib/-/lib-1.0.0.tgz
      GET npm.test/user/-/user-1.0.0.tgz
      POST npm.test/-/npm/v1/security/advisories/bulk
      POST corp.test/api/npm/-/npm/v1/security/audits/quick
      GET corp.test/api/projects/1/npm/@me/lib/-/@me/lib-1.0.0.tgz`),
  )("allow %s", (line) => expect(refusal(line)).toBeUndefined());

  it.each(
    lines(`
      PUT npm.test/@me%2flib
      DELETE npm.test/lib/-rev/1
      PUT npm.test/-/package/lib/dist-tags/latest
      POST npm.test/-/package/lib/access
      POST npm.test/-/npm/v1/tokens
      GET npm.test/-/NPM//v1/%74okens
      GET npm.test/-/user/org.couchdb.user:me
      GET corp.test/api/npm/auth
      GET corp.test/api/projects/1/variables`),
  )("refuse %s", (line) => expect(refusal(line)).toContain("the npm grant"));
});

describe("a remote's address", () => {
  it.each(["git@GitHub.com:Me/App.git", "ssh://git@github.com/me/app/", "https://me@github.com/me/app.git"])(
    "is read from %s",
    (address) => expect(parseRemote(address)).toMatchObject({ hostname: "github.com", path: "me/app" }),
  );

  it.each(["../app", "/srv/app.git", "file:///srv/app", "ssh://-oProxyCommand=a/b", "ssh://*.example.com/a"])(
    "is no host in %s",
    (address) => expect(parseRemote(address)).toBeUndefined(),
  );
});
