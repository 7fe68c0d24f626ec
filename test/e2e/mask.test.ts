import { generateKeyPairSync } from "node:crypto";
import fs from "node:fs";
import { buffer } from "node:stream/consumers";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { liveAgent, serve } from "../support/broker";
import { itWith, SANDBOX } from "../support/extras";
import { fake, makeWorld } from "../support/world";

const KEY = fake("sk-");

/** A stand-in Claude under the mask. `send` gives the text that reached the upstream. */
async function masked(world = makeWorld(), { env = {}, flags = ["--mask"], reply = "ok" } = {}) {
  const received = [];
  const upstream = await serve(async (request, response) => {
    received.push({ headers: request.headers, url: request.url, body: await buffer(request) });
    response.end(reply);
  });
  const agent = await liveAgent(world, "claude", flags, {
    env: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: upstream.url, ...env },
  });
  const post = (body, headers = {}) =>
    fetch(`${agent.env.ANTHROPIC_BASE_URL}/v1/messages`, {
      method: "POST",
      body,
      headers: { "x-api-key": agent.env.ANTHROPIC_API_KEY ?? "", ...headers },
    });
  async function send(text) {
    const response = await post(JSON.stringify({ text }));
    expect(response.status, await response.text()).toBe(200);
    return JSON.parse(received.at(-1).body).text;
  }
  return { ...agent, received, post, send };
}

/** A frame with one block that is not compressed, which needs no zstd encoder. */
function zstdFrame(bytes) {
  const block = Buffer.alloc(3);
  block.writeUIntLE((bytes.length << 3) | 1, 0, 3);
  return Buffer.concat([Buffer.from("28b52ffd0058", "hex"), block, bytes]);
}

describe("what is masked", () => {
  it("masks an indented key that is read with line numbers", async () => {
    const world = makeWorld();
    const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
    const yaml = `tls:\n  pem: |\n${key.replace(/^(?=.)/gm, "    ")}`;
    world.write("project/secrets.yml", yaml);
    const agent = await masked(world);
    const seen = await agent.send(yaml.replace(/^/gm, (_, at) => `${at}\t`));
    expect(seen).toContain("tls:");
    for (const line of key.split("\n").slice(1, -2)) expect(seen).not.toContain(line);
    await agent.end();
  });

  it("puts no secret in a mask's name", async () => {
    const world = makeWorld();
    const [first, second] = [fake(), fake()];
    const npmrc = `//a.test/:_authToken=${first}\n//b.test/${first}/:_authToken=${second}\n`;
    world.write(".npmrc", npmrc);
    world.write("project/secrets.json", JSON.stringify({ [`${first}_token`]: `${second}2` }));
    const agent = await masked(world);
    const seen = await agent.send(`${npmrc} ${second}2`);
    expect(seen).toContain("[envgate:~/.npmrc");
    expect(seen).not.toContain(first);
    await agent.end();
  });

  it("names the secrets of every source, and the audit log lists the names", async () => {
    const world = makeWorld();
    const [passed, withheld, resolved, exported, dotenv, nested, aws, own] = Array.from({ length: 8 }, () =>
      fake("", 40),
    );
    world.write("resolved", resolved);
    world.write("exported", exported);
    world.config(`[profiles.default]
secrets.RESOLVED = { command = ["cat", "${world.home}/resolved"] }
init_script = "export SCRIPT_TOKEN=$(cat ~/exported)"`);
    world.write("project/.env", `PORT=3000\nSTRIPE_SECRET=${dotenv}\n`);
    world.write("project/api/.env.local", `API_TOKEN="${nested}"\r\n`);
    world.write(".aws/credentials", `[default]\naws_secret_access_key = ${aws}\n`);
    world.write("moved/.credentials.json", JSON.stringify({ claudeAiOauth: { refreshToken: own } }));
    const env = { PASSED_TOKEN: passed, OTHER_TOKEN: withheld, CLAUDE_CONFIG_DIR: `${world.home}/moved` };
    const agent = await masked(world, { env, flags: ["--mask", "--pass", "PASSED_TOKEN"] });
    expect(agent.env.PASSED_TOKEN).toBe(passed);
    const sent = await agent.send(
      [3000, KEY, passed, withheld, resolved, exported, dotenv, nested, aws, own].join(" "),
    );
    expect(sent.split(" ")).toEqual([
      "3000",
      ...[
        "ANTHROPIC_API_KEY",
        "PASSED_TOKEN",
        "OTHER_TOKEN",
        "RESOLVED",
        "SCRIPT_TOKEN",
        "STRIPE_SECRET",
        "API_TOKEN",
      ].map((name) => `[envgate:${name}]`),
      "[envgate:~/.aws/credentials:aws_secret_access_key]",
      expect.stringMatching(/^\[envgate:~\/moved\/.credentials.json:/),
    ]);
    expect(agent.received[0].headers["x-api-key"]).toBe(KEY);
    await agent.end();
    const log = world.envgate(["audit", "show", "--details", "--variable", "STRIPE_SECRET"]).stdout;
    expect(log).toMatch(/mask +#1 ANTHROPIC_API_KEY,/);
    expect(log).not.toContain(dotenv);
  });

  it("finds other spellings, and leaves a URL's host and common values", async () => {
    const password = `${fake()}/@"`;
    const local = "postgres://postgres:postgres@localhost/app";
    const env = {
      DATABASE_URL: `postgres://app:${encodeURIComponent(password)}@db.test/app`,
      TEST_URL: local,
      SHORT_URL: "postgres://app:letmein@db.example.com/app",
      DB_PASSWORD: "postgres",
    };
    const agent = await masked(makeWorld(), { env });
    expect(await agent.send(env.DATABASE_URL)).toBe("postgres://app:[envgate:DATABASE_URL]@db.test/app");
    expect(await agent.send(env.SHORT_URL)).toBe("[envgate:SHORT_URL]");
    expect(await agent.send(local)).toBe(local);
    for (const spelt of [password, JSON.stringify({ password }), btoa(`app:${password}`)]) {
      expect(await agent.send(spelt)).toMatch(/^[^[]{0,13}\[envgate:DATABASE_URL(#2)?\].{0,4}$/);
    }
  });

  it("masks a private key that is read with line numbers", async () => {
    const world = makeWorld();
    const key = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
    world.write("project/deploy.pem", key);
    const agent = await masked(world);
    expect(await agent.send(`2\t${key.split("\n")[1]}`)).toMatch(/^2\t\[envgate:deploy.pem[^\]]*\]$/);
  });

  it("notices files that change or appear, keeps old values, and gives the same masks next time", async () => {
    const world = makeWorld();
    const [old, rotated, added] = [fake(), fake(), fake()];
    world.write("project/.env", `A_TOKEN=${old}\n`);
    const agent = await masked(world);
    expect(await agent.send(`${old} ${added}`)).toBe(`[envgate:A_TOKEN] ${added}`);
    world.write("project/.env", `A_TOKEN=${rotated}\n`);
    world.write("project/new/deep/.env", `B_TOKEN=${added}\n`);
    expect(await agent.send(`${old} ${rotated} ${added}`)).toBe(
      "[envgate:A_TOKEN] [envgate:A_TOKEN] [envgate:B_TOKEN]",
    );
    expect(await (await masked(world)).send(`${rotated} ${added}`)).toBe("[envgate:A_TOKEN] [envgate:B_TOKEN]");
  });
});

describe("what is left alone", () => {
  const secret = fake();
  const withSecret = (options = {}) => masked(makeWorld(), { env: { A_TOKEN: secret }, ...options });
  const odd = (text) => `{ "2":1.0, "1":9223372036854775807,\n"a":"\\u00e9\\/\\\\", "a":"${text}", "a" : "é" }`;

  it("changes no byte but the secret's, and no reply", async () => {
    const agent = await withSecret({ reply: "[envgate:A_TOKEN]" });
    await agent.post(odd("plain"));
    expect(await (await agent.post(odd(secret))).text()).toBe("[envgate:A_TOKEN]");
    expect(agent.received.map(({ body }) => String(body))).toEqual([odd("plain"), odd("[envgate:A_TOKEN]")]);
  });

  it("masks every copy in a long body, wherever it lies", async () => {
    const agent = await withSecret();
    const body = (text) => [
      ...Array.from({ length: 400 }, (_, index) => `${'a"\\'.repeat(index * 7)}${index % 9 ? "" : ` is ${text}`}`),
      `${"long ".repeat(500_000)}${text}`,
    ];
    await agent.post(JSON.stringify(body(secret)));
    expect(String(agent.received[0].body) === JSON.stringify(body("[envgate:A_TOKEN]"))).toBe(true);
  });

  it("leaves signed parts, but not a tool's data that is named like one", async () => {
    const agent = await withSecret();
    const body = (text) => [
      { type: "thinking", thinking: secret, signature: "s" },
      { type: "redacted_thinking", data: secret },
      { type: "reasoning", encrypted_content: secret },
      { thoughtSignature: secret, text },
      { type: "thinking", thinking: `unsigned ${text}` },
      { functionResponse: { response: { encrypted_content: `tool ${text}` } } },
      { inlineData: { data: btoa(`attached ${text}`) } },
    ];
    await agent.post(JSON.stringify(body(secret)));
    expect(JSON.parse(agent.received[0].body)).toEqual(body("[envgate:A_TOKEN]"));
  });

  it("reads each coding, and forwards a clean body still compressed", async () => {
    const agent = await withSecret();
    const codings = { gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync, zstd: zstdFrame };
    for (const [coding, compress] of Object.entries(codings)) {
      const clean = compress(Buffer.from(odd("plain")));
      for (const body of [clean, compress(Buffer.from(odd(secret)))])
        await agent.post(body, { "content-encoding": coding });
      expect(agent.received.splice(0).map(({ headers, body }) => [headers["content-encoding"], body])).toEqual([
        [coding, clean],
        [undefined, Buffer.from(odd("[envgate:A_TOKEN]"))],
      ]);
    }
  });

  it("refuses what it cannot read, names the cause, and goes on working", async () => {
    const agent = await withSecret();
    const huge = Buffer.alloc(64 * 2 ** 20 + 1, " ");
    for (const [body, coding, status, cause] of [
      [`{"a":"${secret}`, "identity", 400, "not valid JSON"],
      ["{}", "compress", 415, "compress, is not"],
      ["{}", "gzip", 400, "not valid gzip"],
      ["not a zstd frame, though long enough", "zstd", 400, "not valid zstd"],
      [huge, "identity", 413, "64 MiB"],
      [gzipSync(huge, { level: 1 }), "gzip", 413, "64 MiB"],
    ]) {
      const response = await agent.post(body, { "content-encoding": coding });
      expect([response.status, await response.text()]).toEqual([status, expect.stringContaining(cause)]);
    }
    expect(agent.received).toEqual([]);
    expect(await agent.send(secret)).toBe("[envgate:A_TOKEN]");
  });
});

describe("a mask that is written back", () => {
  it("is restored in the spelling, line endings and mode that the file had", async () => {
    const world = makeWorld();
    const [first, second, password] = [fake(), fake(), fake()];
    const dotenv = `\uFEFF# é\r\nPORT=1\r\nDATABASE_URL="postgres://a:${password}%2F@db.test/a"\r\n`;
    const aws = `[a]\naws_secret_access_key = ${first}\n[b]\naws_secret_access_key = ${second}\n`;
    const path = world.write("shared/app.env", dotenv, 0o640);
    fs.symlinkSync(path, `${world.project}/.env`);
    world.write(".aws/credentials", aws);
    const agent = await masked(world);
    const [seenDotenv, seenAws] = [await agent.send(dotenv), await agent.send(aws)];
    expect(seenDotenv + seenAws).not.toMatch(new RegExp(`${first}|${second}|${password}`));

    world.write("project/.env", seenDotenv.replace("PORT=1", "PORT=2"));
    await agent.send("the next turn");
    expect(world.read("project/.env")).toBe(dotenv.replace("PORT=1", "PORT=2"));
    expect(fs.lstatSync(`${world.project}/.env`).isSymbolicLink()).toBe(true);
    if (process.platform !== "win32") expect(fs.statSync(path).mode & 0o777).toBe(0o640);

    world.write(".aws/credentials", seenAws.slice(seenAws.indexOf("[b]")));
    const { stderr } = await agent.end();
    expect(world.read(".aws/credentials")).toBe(aws.slice(aws.indexOf("[b]")));
    expect(stderr).toContain("restored DATABASE_URL in .env");
    expect(stderr).toContain("in ~/.aws/credentials");
  });

  it("is not restored in any other file", async () => {
    const world = makeWorld();
    const secret = fake();
    world.write("project/.env", `A_TOKEN=${secret}\n`);
    world.write("project/.env.test", `B_TOKEN=${fake()}\n`);
    const agent = await masked(world);
    const seen = await agent.send(world.read("project/.env"));
    expect(seen).toBe("A_TOKEN=[envgate:A_TOKEN]\n");
    for (const name of [".env.test", "notes.md"]) world.write(`project/${name}`, seen);
    await agent.send("the next turn");
    const { stderr } = await agent.end();
    expect([world.read("project/.env.test"), world.read("project/notes.md")]).toEqual([seen, seen]);
    expect(stderr).toContain("warning: .env.test has [envgate:A_TOKEN]");
  });

  it.each([true, false])("is reported in a new credential file (another request follows: %s)", async (isFollowed) => {
    const world = makeWorld();
    const path = world.write("project/.env", `A_TOKEN=${fake()}\n`);
    const agent = await masked(world);
    world.write("project/.env.local", await agent.send(world.read("project/.env")));
    fs.rmSync(path);
    if (isFollowed) await agent.send("the next turn");
    expect((await agent.end()).stderr).toContain("warning: .env.local has [envgate:A_TOKEN]");
  });

  it("is restored in each of the spellings that one line had", async () => {
    const world = makeWorld();
    const password = `${fake()}/x`;
    const line = `{"password":"${password}","a":"postgres://a:${encodeURIComponent(password)}@db.test","b":"${password}"}`;
    world.write("project/secrets.json", line);
    const agent = await masked(world);
    const seen = await agent.send(line);
    expect(seen).not.toContain(password.slice(0, -2));
    world.write("project/secrets.json", seen);
    await agent.end();
    expect(world.read("project/secrets.json")).toBe(line);
  });

  it("is restored in UTF-16 with no other change", async () => {
    const world = makeWorld();
    const text = `\uFEFFPORT=1\r\n# é\nA_TOKEN=${fake()}\r\n`;
    const path = world.write("project/.env", Buffer.from(text, "utf16le"));
    const agent = await masked(world);
    const seen = await agent.send(text);
    expect(seen).toContain("[envgate:A_TOKEN]");
    fs.writeFileSync(path, seen, "utf16le");
    await agent.end();
    expect(fs.readFileSync(path, "utf16le")).toBe(text);
  });

  const SWAPS = {
    link: (own, hidden) => {
      fs.rmSync(`${own}/.env`);
      fs.symlinkSync(`${hidden}/.env`, `${own}/.env`);
      return () => fs.rmSync(`${own}/.env`);
    },
    folder: (own, hidden) => {
      fs.renameSync(own, `${own}-aside`);
      fs.renameSync(hidden, own);
      return () => {
        fs.renameSync(own, hidden);
        fs.renameSync(`${own}-aside`, own);
      };
    },
  };
  for (const [kind, swap] of Object.entries(SWAPS)) {
    itWith(SANDBOX)(`is not restored from a hidden file that a ${kind} put in its place for a while`, async () => {
      const world = makeWorld();
      const [hidden, own] = [fake(), fake()];
      world.write("project/api/.env", `A_TOKEN=${hidden}\n`);
      const agent = await masked(world, { flags: ["--guard"] });
      world.write("project/own/.env", `B_TOKEN=${own}\n`);
      await agent.send("the first turn");
      const undo = swap(`${world.project}/own`, `${world.project}/api`);
      expect(await agent.send(hidden)).toBe("[envgate:A_TOKEN]");
      undo();
      world.write("project/own/.env", "# [envgate:A_TOKEN]\nB_TOKEN=[envgate:B_TOKEN]\n");
      await agent.end();
      expect(world.read("project/own/.env")).toBe(`# [envgate:A_TOKEN]\nB_TOKEN=${own}\n`);
    });
  }

  itWith(SANDBOX)("is not restored into a folder that took the place of a hidden file's", async () => {
    const world = makeWorld();
    const secret = fake();
    world.write("project/api/.env", `A_TOKEN=${secret}\n`);
    const agent = await masked(world, { flags: ["-p", "sandboxed", "--mask"] });
    const seen = await agent.send(`A_TOKEN=${secret}\n`);
    expect(seen).toBe("A_TOKEN=[envgate:A_TOKEN]\n");
    fs.renameSync(`${world.project}/api`, `${world.project}/moved`);
    world.write("project/api/.env", seen);
    await agent.send("the next turn");
    await agent.end();
    expect(world.read("project/api/.env")).toBe(seen);
  });
});

it("passes a subscription through as it is, and only for whoever knows this launch's address", async () => {
  const world = makeWorld();
  const token = fake("sk-ant-oat01-", 60);
  world.write(".claude/.credentials.json", JSON.stringify({ claudeAiOauth: { accessToken: token } }));
  const agent = await masked(world, { env: { ANTHROPIC_API_KEY: undefined } });
  const headers = { authorization: `Bearer ${token}`, "anthropic-beta": "oauth-2025-04-20" };
  await agent.post(JSON.stringify({ text: token }), headers);
  expect(agent.received).toMatchObject([{ url: "/v1/messages", headers }]);
  expect(String(agent.received[0].body)).toContain("[envgate:~/.claude/.credentials.json");

  const { origin, pathname } = new URL(agent.env.ANTHROPIC_BASE_URL);
  expect(agent.args.join(" ")).not.toContain(pathname);
  const statusAt = async (path) => (await fetch(origin + path, { method: "POST", body: "{}", headers })).status;
  expect(await statusAt("/v1/messages")).toBe(401);
  expect(await statusAt(`${pathname.slice(0, -1)}x/v1/messages`)).toBe(401);
  expect(await statusAt(`${pathname}/v1/files`)).toBe(403);
  expect(agent.received).toHaveLength(1);
  expect((await agent.end()).stderr).toBe("");
});
