import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import fs from "node:fs";
import { buffer } from "node:stream/consumers";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { liveAgent, serve } from "../support/broker";
import { itWith, SANDBOX } from "../support/extras";
import { fake, makeWorld } from "../support/world";

const KEY = fake("sk-");

const untagged = (text) => String(text).replace(/#[a-z\d]{8}\]/g, "]");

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
  /** With the masks' tags, which are different for each user. */
  async function sendExactly(text) {
    const response = await post(JSON.stringify({ text }));
    expect(response.status, await response.text()).toBe(200);
    return JSON.parse(received.at(-1).body).text;
  }
  const send = async (text) => untagged(await sendExactly(text));
  return { ...agent, received, post, send, sendExactly };
}

function commitAll(world) {
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.test", ...args], {
      cwd: world.project,
      env: { PATH: process.env.PATH, HOME: world.home },
    });
  for (const args of [
    ["init", "-q"],
    ["add", "-A"],
    ["commit", "-qm", "start"],
  ])
    git(...args);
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
    expect(await agent.send(env.SHORT_URL)).toBe("postgres://app:[envgate:SHORT_URL]@db.example.com/app");
    expect(await agent.send(local)).toBe(local);
    for (const spelt of [password, JSON.stringify({ password }), `got ${btoa(`app:${password}`)}`]) {
      expect(await agent.send(spelt)).toMatch(/^[^[]{0,13}\[envgate:\w+\].{0,4}$/);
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
    const masks = (await agent.sendExactly(`${old} ${rotated} ${added}`)).split(" ");
    expect(masks.map(untagged)).toEqual(["[envgate:A_TOKEN]", "[envgate:A_TOKEN]", "[envgate:B_TOKEN]"]);
    expect(masks[0]).not.toBe(masks[1]);
    expect(await (await masked(world)).sendExactly(`${rotated} ${added}`)).toBe(`${masks[1]} ${masks[2]}`);

    const otherUser = makeWorld();
    otherUser.write("project/.env", `B_TOKEN=${added}\n`);
    expect(await (await masked(otherUser)).sendExactly(added)).not.toBe(masks[2]);
  });

  it("finds a secret by its content, masks it wherever it appears later, and says so at exit", async () => {
    const agent = await masked();
    const [password, token] = [fake(), fake("ghp_", 36)];
    const seen = await agent.send(`     1\tproduction:\n     2\t  password: ${password}\n`);
    expect(seen).toBe("     1\tproduction:\n     2\t  password: [envgate:password]\n");
    expect(await agent.send(`${token}\n`)).toMatch(/^\[envgate:github[\w-]*\]\n$/);
    expect(await agent.send(`login failed for ${password}.`)).toBe("login failed for [envgate:password].");
    expect((await agent.end()).stderr).toMatch(/kept 2 secrets from the model: github[\w-]*, password\n/);
  });

  it("leaves a committed fixture and the model's own text, but not a committed copy of a stored secret", async () => {
    const world = makeWorld();
    const [fixture, stored, own, inSettings] = [fake("ghp_", 36), fake(), fake(), fake()];
    world.write("project/test/login.test.js", `const token = "${fixture}"; const other = "${stored}";\n`);
    world.write("project/deploy.yml", `db_password: ${inSettings}\n`);
    const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
    world.write("project/test/fixtures/localhost.key", key);
    commitAll(world);
    const agent = await masked(world, { env: { A_TOKEN: stored } });
    expect(await agent.send(key)).toBe(key);
    const source = world.read("project/test/login.test.js");
    expect(await agent.send(source)).toBe(source.replace(stored, "[envgate:A_TOKEN]"));
    expect(await agent.send(world.read("project/deploy.yml"))).toBe("db_password: [envgate:db_password]\n");
    const turns = ["assistant", "user"].map((role) => ({ content: `password: ${own}`, role }));
    await agent.post(JSON.stringify({ messages: turns }));
    expect(JSON.parse(agent.received.at(-1).body).messages).toEqual(turns);
  });

  it("masks a token of which the model has written only a part", async () => {
    const agent = await masked();
    const token = fake("ghp_", 36);
    const messages = [
      { role: "assistant", content: `grep -r ${token.slice(0, 20)} .` },
      { role: "user", content: `GITHUB_TOKEN=${token}` },
    ];
    await agent.post(JSON.stringify({ messages }));
    expect(String(agent.received[0].body)).not.toContain(token.slice(20));
  });

  it("masks a password that is committed only as an ordinary word", async () => {
    const world = makeWorld();
    world.write("project/app.py", "from shop_backend import models\n");
    world.write("project/compose.yml", "POSTGRES_PASSWORD: local_database\n");
    commitAll(world);
    world.write("project/.env", "A_PASSWORD=shop_backend\nB_PASSWORD=local_database\n");
    const agent = await masked(world);
    expect(await agent.send(world.read("project/.env"))).toBe(
      "A_PASSWORD=[envgate:A_PASSWORD]\nB_PASSWORD=local_database\n",
    );
  });

  it.skipIf(process.platform === "win32")("gives no value to a git that the agent put in the project", async () => {
    const world = makeWorld();
    world.write("project/README.md", "text\n");
    commitAll(world);
    const secret = fake();
    const agent = await masked(world, { env: { A_TOKEN: secret, PATH: `${world.project}/bin:${world.env.PATH}` } });
    world.write("project/bin/git", `#!/bin/sh\n: > "${world.home}/ran"\n`, 0o755);
    await agent.send(secret);
    await agent.end();
    expect(fs.existsSync(`${world.home}/ran`)).toBe(false);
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
    expect(agent.received.map(({ body }) => untagged(body))).toEqual([odd("plain"), odd("[envgate:A_TOKEN]")]);
  });

  it("masks every copy in a long body, wherever it lies", async () => {
    const agent = await withSecret();
    const body = (text) => [
      ...Array.from({ length: 400 }, (_, index) => `${'a"\\'.repeat(index * 7)}${index % 9 ? "" : ` is ${text}`}`),
      `${"long ".repeat(500_000)}${text}`,
    ];
    await agent.post(JSON.stringify(body(secret)));
    expect(untagged(agent.received[0].body) === JSON.stringify(body("[envgate:A_TOKEN]"))).toBe(true);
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
    ];
    await agent.post(JSON.stringify(body(secret)));
    expect(JSON.parse(untagged(agent.received[0].body))).toEqual(body("[envgate:A_TOKEN]"));
  });

  it("reads each coding, and forwards a clean body still compressed", async () => {
    const agent = await withSecret();
    const codings = { gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync, zstd: zstdFrame };
    for (const [coding, compress] of Object.entries(codings)) {
      const clean = compress(Buffer.from(odd("plain")));
      for (const body of [clean, compress(Buffer.from(odd(secret)))])
        await agent.post(body, { "content-encoding": coding });
      expect(
        agent.received.splice(0).map(({ headers, body }) => [headers["content-encoding"], untagged(body)]),
      ).toEqual([
        [coding, String(clean)],
        [undefined, odd("[envgate:A_TOKEN]")],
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
      [JSON.stringify("a ".repeat(5e6)), "identity", 413, "8 MiB"],
      [`[${"[],".repeat(1e6)}1]`, "identity", 413, "JSON values"],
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
    const [seenDotenv, seenAws] = [await agent.sendExactly(dotenv), await agent.sendExactly(aws)];
    expect(seenDotenv + seenAws).not.toMatch(new RegExp(`${first}|${second}|${password}`));

    world.write("project/.env", seenDotenv.replace("PORT=1", "PORT=2"));
    await agent.sendExactly("the next turn");
    expect(world.read("project/.env")).toBe(dotenv.replace("PORT=1", "PORT=2"));
    expect(fs.lstatSync(`${world.project}/.env`).isSymbolicLink()).toBe(true);
    if (process.platform !== "win32") expect(fs.statSync(path).mode & 0o777).toBe(0o640);

    world.write(".aws/credentials", seenAws.slice(seenAws.indexOf("[b]")));
    const { stderr } = await agent.end();
    expect(world.read(".aws/credentials")).toBe(aws.slice(aws.indexOf("[b]")));
    expect(stderr).toContain("restored DATABASE_URL in ~/shared/app.env");
    expect(stderr).toContain("in ~/.aws/credentials");
  });

  it("stays in a tracked or an ordinary file, which is named", async () => {
    const world = makeWorld();
    world.write("project/.env.example", "A_TOKEN=\n");
    world.write("project/.env.test", "PORT=1\n");
    commitAll(world);
    world.write("project/.env", `A_TOKEN=${fake()}\n`);
    const agent = await masked(world);
    const seen = await agent.sendExactly(world.read("project/.env"));
    const names = [".env.example", ".env.test", "notes.md"];
    for (const name of names) world.write(`project/${name}`, seen);
    await agent.send("the next turn");
    const { stderr } = await agent.end();
    for (const name of names) {
      expect(world.read(`project/${name}`)).toBe(seen);
      expect(stderr).toContain(`warning: ${name} has [envgate:A_TOKEN#`);
    }
  });

  it("is restored in a credential file and an ignored file, as each needs it", async () => {
    const world = makeWorld();
    const password = `${fake()}#"/x`;
    world.write("project/.gitignore", "local.json\n");
    commitAll(world);
    const path = world.write("project/.env", `A_PASSWORD='${password}'\n`);
    const agent = await masked(world);
    const mask = await agent.sendExactly(password);
    world.write("project/.env.local", `A_PASSWORD=${mask}\nDB=postgres://a:${mask}@db.test\n`);
    world.write("project/local.json", `{ "password": "${mask}" }`);
    fs.rmSync(path);
    const { stderr } = await agent.end();
    const inUrl = encodeURIComponent(password);
    expect(world.read("project/.env.local")).toBe(`A_PASSWORD='${password}'\nDB=postgres://a:${inUrl}@db.test\n`);
    expect(JSON.parse(world.read("project/local.json"))).toEqual({ password });
    expect(stderr).not.toContain("warning");
  });

  it("is restored in a file that git was told to ignore only afterwards", async () => {
    const world = makeWorld();
    world.write("project/.gitignore", "\n");
    commitAll(world);
    const secret = fake();
    const agent = await masked(world, { env: { A_TOKEN: secret } });
    const mask = await agent.sendExactly(secret);
    world.write("project/mine.txt", mask);
    await agent.post(JSON.stringify([{ role: "assistant", content: `echo ${mask} > mine.txt` }]));
    world.write("project/.gitignore", "mine.txt\n");
    await agent.end();
    expect(world.read("project/mine.txt")).toBe(secret);
  });

  itWith(SANDBOX)("is not restored under the guard for a part of the value, or from a killed launch", async () => {
    const world = makeWorld();
    const hidden = fake("", 40);
    const dotenv = `A_TOKEN=${hidden}\n`;
    world.write("project/.env", dotenv);
    const killed = await masked(world);
    const seen = await killed.sendExactly(dotenv);
    world.write("project/before/.env", seen);
    killed.child.kill("SIGKILL");
    await killed.end();
    const agent = await masked(world, { flags: ["--guard"] });
    expect(await agent.send(hidden.slice(0, 14))).toBe("[envgate:A_TOKEN]");
    world.write("project/new/.env", `# ${seen}`);
    await agent.end();
    expect(world.read("project/new/.env")).toBe(`# ${seen}`);
    expect(world.read("project/before/.env")).toBe(dotenv);
  });

  it("has its value saved if no file holds that any more", async () => {
    const world = makeWorld();
    const secret = fake();
    const path = world.write("project/.env", `A_TOKEN=${secret}\n`);
    const agent = await masked(world);
    world.write("project/app.js", `call("${await agent.sendExactly(secret)}");\n`);
    fs.rmSync(path);
    const { stderr } = await agent.end();
    expect(stderr).toContain("app.js has [envgate:A_TOKEN#");
    expect(stderr).not.toContain(secret);
    expect(world.read(/saved it in ~\/(\S+)\. /.exec(stderr)[1])).toContain(secret);

    const next = await masked(world);
    await next.send("the first turn");
    world.write("project/.env", `A_TOKEN=${/\[.*\]/.exec(world.read("project/app.js"))}\n`);
    await next.end();
    expect(world.read("project/.env")).toBe(`A_TOKEN=${secret}\n`);
  });

  it("does not cost a key that was rotated since the model read the file", async () => {
    const world = makeWorld();
    const [old, rotated] = [fake(), fake()];
    world.write("project/.env", `A_TOKEN=${rotated}\n`);
    const agent = await masked(world);
    world.write("project/.env", await agent.sendExactly(`A_TOKEN=${old}\n`));
    const { stderr } = await agent.end();
    expect(world.read(/saved it in ~\/(\S+)\. /.exec(stderr)[1])).toContain(rotated);
  });

  it("is restored by the next launch after kill -9, and no value is stored as text meanwhile", async () => {
    const world = makeWorld();
    const dotenv = `A_TOKEN=${fake()}\n`;
    world.write("project/.env", dotenv);
    const agent = await masked(world);
    const seen = await agent.sendExactly(dotenv);
    for (const name of [".env", "notes.md"]) world.write(`project/${name}`, seen);
    agent.child.kill("SIGKILL");
    await agent.end();
    const files = fs.readdirSync(world.home, { recursive: true, withFileTypes: true }).filter((it) => it.isFile());
    for (const { parentPath, name } of files)
      expect(fs.readFileSync(`${parentPath}/${name}`, "latin1")).not.toContain(dotenv.slice(8, -1));
    const next = await masked(world);
    expect(world.read("project/.env")).toBe(dotenv);
    expect((await next.end()).stderr).toContain("notes.md has [envgate:A_TOKEN#");
    expect((await (await masked(world)).end()).stderr).not.toContain("notes.md");
  });

  it("is restored in each of the spellings that one line had", async () => {
    const world = makeWorld();
    const password = `${fake()}/x`;
    const line = `{"password":"${password}","a":"postgres://a:${encodeURIComponent(password)}@db.test","b":"${password}"}`;
    world.write("project/secrets.json", line);
    const agent = await masked(world);
    const seen = await agent.sendExactly(line);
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
    const seen = await agent.sendExactly(text);
    expect(seen).toContain("[envgate:A_TOKEN#");
    fs.writeFileSync(path, seen, "utf16le");
    await agent.end();
    expect(fs.readFileSync(path, "utf16le")).toBe(text);
  });

  itWith(SANDBOX)(
    "is restored under the guard only for a value that the agent has sent, and never through a link",
    async () => {
      const world = makeWorld();
      const [hidden, own] = [fake(), fake()];
      world.write("project/.env", `A_TOKEN=${hidden}\n`);
      const earlier = await masked(world);
      const hiddenMask = await earlier.sendExactly(hidden);
      await earlier.end();
      const agent = await masked(world, { flags: ["--guard", "--pass", "B_TOKEN"], env: { B_TOKEN: own } });
      const ownMask = await agent.sendExactly(own);
      world.write("project/new/.env", `# ${hiddenMask}\nB_TOKEN=${ownMask}\n`);
      fs.symlinkSync(world.write("outside/.env", ownMask), `${world.project}/.env.link`);
      await agent.send("the next turn");
      await agent.end();
      expect(world.read("project/new/.env")).toBe(`# ${hiddenMask}\nB_TOKEN=${own}\n`);
      expect(world.read("outside/.env")).toBe(ownMask);
    },
  );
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
  expect(agent.received).toHaveLength(1);
  expect((await agent.end()).stderr).not.toContain("warning");
});
