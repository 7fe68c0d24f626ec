import { describe, expect, it } from "vitest";
import { Secret } from "../../src/base/secret";
import { withheldNotice } from "../../src/report/notice";
import { fake } from "../support/world";
import { planFor } from "./support";

const KIT = "/cache/launches/pending/kit";
const [NPMRC, PROJECT_NPMRC] = ["/home/dev/.npmrc", "/home/dev/app/.npmrc"];

const reference = (name) => `\${${name}}`;
const base64 = (text) => Buffer.from(text).toString("base64");

function launched(grants, { started = {}, settings = {}, ...facts } = {}) {
  const resources = { running: { grants: { nonce: "n", ...started } } };
  const plan = planFor({ command: ["sh"], settings: { grants, ...settings }, resources, ...facts });
  const bound = plan.contributions.get("grants").boundSecrets ?? [];
  return { ...plan, bound: bound.map(({ hosts, value }) => [hosts[0], value?.reveal()]) };
}

describe("the github grant", () => {
  const started = { accounts: [{ host: "github.com", token: "GITHUB_TOKEN" }] };

  it("gives a placeholder, even for a variable that is passed, and keeps git's parameters", () => {
    const env = { GITHUB_TOKEN: fake("ghp_", 36), GIT_CONFIG_PARAMETERS: "'a.b=c'" };
    const plan = launched(["github"], { env, started, settings: { pass: ["GITHUB_TOKEN"] } });
    expect(plan.bound).toEqual([["github.com", env.GITHUB_TOKEN]]);
    expect(plan.env).toMatchObject({
      GH_TOKEN: expect.stringMatching(/^ghp_\w{36}$/),
      GITHUB_TOKEN: plan.env.GH_TOKEN,
    });
    expect(plan.env.GH_TOKEN).not.toBe(env.GITHUB_TOKEN);
    expect(plan.env.GIT_CONFIG_PARAMETERS).toContain(`'a.b=c' 'include.path=${KIT}/git-grants'`);
    expect(withheldNotice(plan.decisions)).toBeUndefined();
  });

  it("is the remedy that the notice and the brief name", () => {
    const plan = planFor({ env: { GH_TOKEN: fake("ghp_", 36) }, settings: { brief: true } });
    expect(withheldNotice(plan.decisions)).toContain("envgate allow github");
    expect(plan.agent.brief.text).toContain("envgate allow github");
  });

  it("tells the mask of a token that only gh had", () => {
    const token = new Secret(fake());
    const plan = launched(["github"], {
      command: ["claude"],
      env: { ANTHROPIC_API_KEY: fake() },
      settings: { mask: true },
      started: { accounts: [{ host: "github.com", token }] },
    });
    expect(plan.own("proxy").mask.variables.map(([, value]) => value.reveal())).toContain(token.reveal());
  });

  it("has no value in the draft", () => {
    const plan = launched(["github"], { env: { GH_TOKEN: fake("ghp_", 36) }, resources: {} });
    expect(plan.bound).toEqual([["github.com", undefined]]);
  });

  it("refuses a GH_HOST that is no host", () => {
    expect(launched(["github"], { env: { GH_HOST: "https://a.test" } }).refused).toEqual([
      "GH_HOST is not a host name.",
    ]);
  });

  it("is not resolved inside an agent", () => {
    const plan = launched(["github"], { isInsideAgent: true });
    expect(plan.bound).toEqual([]);
    expect(plan.warnings).toContain("inside an agent no grants are resolved, so not github.");
  });
});

describe("the npm grant", () => {
  it("binds each kind of login, and keeps the other settings", () => {
    const [token, password] = [fake(), fake()];
    const npmrc = `\uFEFF; mine\r\nsave-exact=true\r\n//a.test/:_authToken=${token}\r\n//b.test/npm/:username=me
//b.test/npm/:_password="${base64(password)}"\n//c.test:8443/:_auth=${base64(`me:${password}`)}\nproxy=http://p.test`;
    const plan = launched(["npm"], { files: { [NPMRC]: npmrc } });
    expect(plan.bound).toEqual([
      ["a.test", token],
      ["b.test", password],
      ["c.test:8443", `me:${password}`],
    ]);
    const given = plan.file(plan.env.npm_config_userconfig);
    expect(given).toMatch(/save-exact=true\n.*username=me\n.*_authToken=\w{32}\n/);
    for (const text of [token, base64(password), base64(`me:${password}`), "proxy"]) expect(given).not.toContain(text);
  });

  it("follows the project's reference only to a host that the user has named", () => {
    const env = { NPM_TOKEN: fake(), OTHER_TOKEN: fake() };
    const project = `//a.test/:_authToken=${reference("NPM_TOKEN")}\n//b.test/:_authToken=${reference("OTHER_TOKEN")}`;
    const plan = launched(["npm"], {
      env,
      files: { [NPMRC]: "@me:registry=https://a.test/", [PROJECT_NPMRC]: project },
    });
    expect(plan.bound).toEqual([["a.test", env.NPM_TOKEN]]);
    expect(plan.env.NPM_TOKEN).toBe(plan.contributions.get("grants").boundSecrets[0].placeholder);
    expect(plan.access.hosts).not.toContain("b.test");
    expect(plan.warnings.join()).toContain("only the project names b.test");
  });

  it("does not follow the project's reference to an unrelated secret", () => {
    const files = { [PROJECT_NPMRC]: `//registry.npmjs.org/:_authToken=${reference("PAY_TOKEN")}` };
    const plan = launched(["npm"], { env: { PAY_TOKEN: fake() }, files });
    expect(plan.bound).toEqual([]);
    expect(plan.refused.join()).toContain("only the project names PAY_TOKEN");
  });

  it("shares a variable with the github grant", () => {
    const files = { [NPMRC]: `//npm.pkg.github.com/:_authToken=${reference("GH_TOKEN")}` };
    const plan = launched(["github", "npm"], { env: { GH_TOKEN: fake() }, files });
    const placeholders = plan.contributions.get("grants").boundSecrets.map((it) => it.placeholder);
    expect(placeholders).toEqual([plan.env.GH_TOKEN, plan.env.GH_TOKEN]);
  });

  it("says where it looked", () => {
    const files = { [NPMRC]: `//a.test/:_authToken=${reference("NPM_TOKEN")}` };
    expect(launched(["npm"], { files }).refused).toEqual([
      "the npm grant found no token in ~/.npmrc or ~/app/.npmrc: NPM_TOKEN, which a.test needs, is not set.",
    ]);
  });
});

describe("the ssh grant", () => {
  it("needs an agent", () => {
    expect(launched(["ssh"]).refused).toEqual(["the ssh grant found no ssh-agent: SSH_AUTH_SOCK is not set."]);
  });
});

describe("a secret with hosts", () => {
  it("is a placeholder, and its source is not handed on", () => {
    const env = { SOURCE: fake() };
    const secrets = { PAY_KEY: { env: "SOURCE", hosts: ["API.pay.test:443"] } };
    const plan = launched([], { env, settings: { secrets, pass: ["SOURCE"] } });
    expect(plan.bound).toEqual([["api.pay.test", env.SOURCE]]);
    expect(plan.env.PAY_KEY).toHaveLength(env.SOURCE.length);
    expect(JSON.stringify(plan.env)).not.toContain(env.SOURCE);
  });
});
