import { generateKeyPairSync } from "node:crypto";
import fs from "node:fs";
import { buffer } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { liveAgent, serve } from "../support/broker";
import { itWith, SANDBOX } from "../support/extras";
import { fake, makeWorld } from "../support/world";

function doctor(world, flags = [], env = {}) {
  const { stdout, status } = world.envgate(["doctor", "--json", "--skip", "roundtrip,work", ...flags], { env });
  return { status, stdout, ...Object.fromEntries(JSON.parse(stdout).checks.map((check) => [check.id, check])) };
}

describe("[doctor]", () => {
  const ACCEPTING = '[doctor]\nignore = ["*_TOKEN"]\nskip = ["bypass.h*"]\n';
  const env = { DEPLOY_TOKEN: fake() };

  it("takes globs, as the flags do, and every format shows what was accepted", () => {
    const world = makeWorld(env);
    expect(doctor(world, ["--ambient"]).status).toBe(1);
    expect(doctor(world, ["--ambient", "--ignore", "*_TOKEN"]).status).toBe(0);
    world.config(ACCEPTING);
    const report = doctor(world, ["--ambient"]);
    expect(report).toMatchObject({ status: 0, "bypass.home": { status: "skip" } });
    for (const format of ["text", "sarif", "junit", "github"]) {
      const { stdout } = world.envgate(["doctor", "--skip", "roundtrip", "--format", format]);
      expect(stdout).toMatch(/\*_TOKEN\s+\(DEPLOY_TOKEN\)/);
    }
  });

  it("counts in a project's file only while that is approved, and the review points it out", () => {
    const world = makeWorld(env);
    world.write("project/envgate.toml", ACCEPTING);
    expect(doctor(world, ["--ambient"])).toMatchObject({ status: 1, "bypass.home": { status: "pass" } });
    expect(world.envgate(["profile", "trust"]).stdout).toMatch(/hides findings.*\*_TOKEN.*bypass\.h\*/s);
    expect(doctor(world, ["--ambient"]).status).toBe(0);
    world.write("project/envgate.toml", '[doctor]\nskip = ["*"]\n');
    expect(doctor(world, ["--ambient"]).status).toBe(1);
  });

  it.each([
    ['skip = ["bypass.hom"]', "Did you mean"],
    ['ignore = "A"', "must be a list"],
    ["ignor = []", "not a known key"],
  ])("fails on %s", (line, message) => {
    const world = makeWorld();
    world.config(`[doctor]\n${line}\n`);
    expect(doctor(world, ["--strict"])).toMatchObject({ status: 1, stdout: expect.stringContaining(message) });
  });
});

describe("credential files", () => {
  /** A job with such files in `folder`, and one in the workspace that no variable names. */
  function job(folder = "project/ci") {
    const world = makeWorld();
    const key = () => generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
    const [sshKey, googleKey, kube, npm, word] = [key(), key(), fake("Kq"), fake("npm_", 36), fake("Zq")];
    const files = {
      SSH_PRIVATE_KEY: world.write(`${folder}/SSH_PRIVATE_KEY`, sshKey),
      KUBECONFIG: world.write(`${folder}/cluster`, `users:\n- name: ci\n  user:\n    token: ${kube}\n`),
      NPM_CONFIG_USERCONFIG: world.write(`${folder}/rc`, `//registry.example.com/:_authToken=${npm}\n`),
      DB_PASSWORD_FILE: world.write(`${folder}/db`, `${word}\n`),
    };
    const google = world.write("project/gha-creds-1.json", JSON.stringify({ private_key: googleKey }));
    Object.assign(world.env, files);
    const secrets = [sshKey.split("\n")[1], kube, npm, word, googleKey.split("\n")[1]];
    const paths = [...Object.values(files), google];
    const readInside = (flags) => {
      const script = 'cat "$@"; echo ran';
      const { stdout, stderr } = world.envgate(["run", ...flags, "--", "sh", "-c", script, "sh", ...paths]);
      expect(stdout, stderr).toContain("ran");
      return secrets.filter((secret) => stdout.includes(secret));
    };
    return { world, files, google, paths, secrets, readInside };
  }

  it("are named by the doctor, and fail --ambient until granted or accepted", () => {
    const { world, files, paths, secrets } = job("../builds.tmp");
    const report = doctor(world, ["--ambient"]);
    expect(report["bypass.files"].findings.map(({ file }) => file)).toEqual(paths);
    expect(report["leak.ambient"].findings.map(({ variable }) => variable)).toEqual(Object.keys(files));
    expect(secrets.filter((secret) => report.stdout.includes(secret))).toEqual([]);
    expect(doctor(world, ["--ambient", "--pass", "KUBECONFIG", "--ignore", "SSH_*,NPM_*,DB_*"]).status).toBe(0);
  });

  it("are masked", async () => {
    const { world, paths, secrets } = job("../builds.tmp");
    let received = "";
    const upstream = await serve(async (request, response) => {
      received = String(await buffer(request));
      response.end("ok");
    });
    const env = { ANTHROPIC_API_KEY: fake("sk-"), ANTHROPIC_BASE_URL: upstream.url };
    const agent = await liveAgent(world, "claude", ["--mask"], { env });
    await fetch(`${agent.env.ANTHROPIC_BASE_URL}/v1/messages`, {
      method: "POST",
      headers: { "x-api-key": agent.env.ANTHROPIC_API_KEY },
      body: JSON.stringify({ text: paths.map(world.read).join("\n") }),
    });
    expect(received).toContain("[envgate:");
    expect(secrets.filter((secret) => received.includes(secret))).toEqual([]);
  });

  describe.each([[["--guard"]], [["-p", "sandboxed"]]])("with %j", (flags) => {
    for (const folder of ["project/ci", "../builds.tmp", ".config/job"]) {
      itWith(SANDBOX)(`are hidden in ${folder}, unless passed by name`, () => {
        const { world, secrets, readInside } = job(folder);
        expect(readInside([])).toEqual(secrets);
        expect(readInside(flags)).toEqual([]);
        expect(doctor(world, flags)["bypass.files"].status).toBe("pass");
        expect(readInside([...flags, "--pass", "KUBECONFIG"])).toEqual([secrets[1]]);
      });
    }

    itWith(SANDBOX)("stay readable for the agent that signs in with one", () => {
      const { world, google, secrets, readInside } = job();
      Object.assign(world.env, { GOOGLE_APPLICATION_CREDENTIALS: google, CLAUDE_CODE_USE_VERTEX: "1" });
      expect(readInside(flags)).toEqual([]);
      expect(readInside([...flags, "--agent", "claude"])).toEqual([secrets[4]]);
    });

    itWith(SANDBOX)("are not opened through a link in the project", () => {
      const { world, files, readInside } = job("../builds.tmp");
      world.env.KUBECONFIG = `${world.project}/link`;
      fs.symlinkSync(files.KUBECONFIG, world.env.KUBECONFIG);
      expect(readInside([...flags, "--pass", "KUBECONFIG"])).toEqual([]);
    });
  });
});

describe("the runner's command files", () => {
  it.each([
    ["GITHUB_ENV", {}],
    ["GITHUB_PATH", {}],
    ["GITHUB_OUTPUT", {}],
    ["GITHUB_STATE", {}],
    ["BUILDKITE_ENV_FILE", {}],
    ["BASH_ENV", { CIRCLECI: "true" }],
  ])("warns of %s, and --strict passes", (variable, more) => {
    const world = makeWorld(more);
    const report = doctor(world, ["--strict"], { [variable]: world.write("../runner/file", "") });
    expect(report).toMatchObject({ status: 0, "bypass.runner": { status: "warn", findings: [{ variable }] } });
  });

  itWith(SANDBOX)("passes under the guard, unless the file is in the project", () => {
    const world = makeWorld();
    const statusFor = (file) =>
      doctor(world, ["--guard"], { GITHUB_ENV: world.write(file, "") })["bypass.runner"].status;
    expect(["work/_temp/env", "../runner/env", "project/env"].map(statusFor)).toEqual(["pass", "pass", "warn"]);
  });
});

it.each(["PROJECT/.git", "/github/workspace/.git"])("finds a token that git includes for %s", (gitdir) => {
  const world = makeWorld();
  const basic = Buffer.from(`x-access-token:${fake("ghs_", 36)}`).toString("base64");
  const file = world.write("../runner/git.config", `[http]\n\textraheader = AUTHORIZATION: basic ${basic}\n`);
  world.exec("git", ["init"]);
  world.exec("git", ["config", `includeIf.gitdir:${gitdir.replace("PROJECT", world.project)}.path`, file]);
  expect(doctor(world)["bypass.git"].findings).toMatchObject([{ file, line: 2 }]);
});
