// What `envgate allow` changes for a shell that is already running in the guard or the sandbox.
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import { describe, expect, onTestFinished, vi } from "vitest";
import { EXTRAS_PATH, itWith, SANDBOX } from "../support/extras";
import { BIN, fake, makeWorld } from "../support/world";

const it = itWith(SANDBOX);

async function liveShell(world, flags: string[], program = "sh") {
  const launch = world.start(["run", "-q", ...flags, "--", program]);
  async function inside(script: string): Promise<string> {
    launch.output.stdout = "";
    launch.child.stdin.write(`(${script}) 2>&1; echo END\n`);
    await vi.waitFor(() => expect(launch.output.stdout, launch.output.stderr).toMatch(/END\n$/), 20_000);
    return launch.output.stdout.slice(0, -4).trim();
  }
  function allow(...words: string[]): void {
    const { stdout, stderr } = world.envgate(["allow", ...words]);
    expect(stdout, stderr).toMatch(/: (in effect|taken back)/);
    expect(stdout).not.toContain("needs a new launch");
  }
  function end() {
    launch.child.stdin.end();
    return launch.done;
  }
  await inside("true");
  return { inside, allow, end };
}

function withLibrary() {
  const [world, secret] = [makeWorld(), fake("ghp_", 36)];
  world.write("code/lib/a.txt", "hello\n");
  world.write("code/lib/.env", `PORT=1\nA_TOKEN=${secret}\n`);
  world.write("code/lib/deep/id_rsa", `-----BEGIN RSA PRIVATE ${"KEY"}-----\n${secret}\n`);
  return { world, secret, lib: `${world.home}/code/lib` };
}

describe.each([["--guard"], ["--profile=sandboxed"]])("allow with %s", (level) => {
  it("shows a folder without its credentials, makes it writable and takes it back", async () => {
    const { world, secret, lib } = withLibrary();
    const { inside, allow, end } = await liveShell(world, [level]);
    allow(lib);
    expect(await inside(`cat ${lib}/a.txt; touch ${lib}/b`)).toMatch(/^hello\n.*Read-only/);
    expect(await inside(`grep -r ${secret} ${lib}`)).toBe("");
    allow(`${lib}/deep/id_rsa`);
    expect(await inside(`cat ${lib}/deep/id_rsa`)).toContain(secret);
    allow("--remove", `${lib}/deep/id_rsa`);
    allow("--write", lib);
    expect(await inside(`echo new >${lib}/b; grep -r ${secret} ${lib}`)).toBe("");
    expect(world.read("code/lib/b")).toBe("new\n");
    allow("--remove", lib);
    expect(await inside(`cat ${lib}/a.txt`)).toContain("No such file");
    allow(lib);
    expect(await inside(`cat ${lib}/a.txt; grep -r ${secret} ${lib}`)).toBe("hello");
    expect((await end()).stderr).toBe("");
    expect(world.read("code/lib/.env")).toContain(secret);
  });

  it("takes back what was allowed before the launch", async () => {
    const { world, secret, lib } = withLibrary();
    const key = world.write(".ssh/id_rsa", secret);
    world.envgate(["allow", lib, key]);
    const { inside, allow } = await liveShell(world, [level]);
    expect(await inside(`cat ${lib}/a.txt ${key}`)).toBe(`hello\n${secret}`);
    allow("--remove", lib, key);
    expect(await inside(`ls -A ${lib}; cat ${key}`)).toBe("");
    allow(lib);
    expect(await inside(`cat ${lib}/a.txt; grep -r ${secret} ${lib}`)).toBe("hello");
  });

  it("shows the folder round the project, and leaves the project as it was", async () => {
    const { world, secret, lib } = withLibrary();
    const app = `${world.home}/code/app`;
    world.write("code/app/.env", `A_TOKEN=${secret}\n`);
    const there = {
      start: (args) => world.start(args, { cwd: app }),
      envgate: (args) => world.envgate(args, { cwd: app }),
    };
    const { inside, allow } = await liveShell(there, [level]);
    allow("..");
    expect(await inside(`cat ../lib/a.txt; touch a ${app}/b; grep -r ${secret} . ${app} ${lib}`)).toBe("hello");
    allow("--remove", "..");
    expect(await inside(`touch ${app}/c; grep -r ${secret} . ${app}; cat ../lib/a.txt`)).toMatch(/^cat.*No such file/);
    expect(fs.readdirSync(app)).toEqual([".env", "a", "b", "c"]);
  });

  it("gives one key of .env, and withholds it again", async () => {
    const [world, one, other] = [makeWorld(), fake("ghp_", 36), fake("ghp_", 36)];
    world.write("project/.env", `A_TOKEN=${one}\nB_TOKEN=${other}\n`);
    world.write("project/.envrc", `export A_TOKEN=${one}\nexport B_TOKEN=${other}\n`);
    const { inside, allow, end } = await liveShell(world, [level]);
    const holding = (value: string) => inside(`grep -l ${value} .env .envrc`);
    const isEditable = level === "--guard";
    if (isEditable) await inside("echo FIRST=1 >>.env");
    allow("A_TOKEN");
    expect([await holding(one), await holding(other)]).toEqual([".env\n.envrc", ""]);
    if (isEditable) await inside("echo SECOND=2 >>.env");
    allow("--remove", "A_TOKEN");
    expect(await holding(one)).toBe("");
    const edits = isEditable ? "FIRST=1\nSECOND=2\n" : "";
    expect(await inside("cat .env")).toContain(edits.trim());
    await end();
    expect(world.read("project/.env")).toBe(`A_TOKEN=${one}\nB_TOKEN=${other}\n${edits}`);
  });

  it("shows a named .env whole, and covers it again", async () => {
    const [world, secret] = [makeWorld(), fake("ghp_", 36)];
    world.write("project/.env", `A_TOKEN=${secret}\n`);
    const { inside, allow } = await liveShell(world, [level]);
    allow("./.env");
    expect(await inside("cat .env")).toContain(secret);
    allow("--remove", "./.env");
    expect(await inside("cat .env")).not.toContain(secret);
  });

  it("connects a socket", async () => {
    const world = makeWorld();
    const path = `${world.tmp}/db.sock`;
    const server = createServer((client) => client.end("from the socket")).listen(path);
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const { inside, allow } = await liveShell(world, [level]);
    const ask = `${process.execPath} -e 'net.connect("${path}").on("error", (e) => console.log(e.code)).pipe(process.stdout)'`;
    expect(await inside(ask)).toBe("ENOENT");
    allow(path);
    expect(await inside(ask)).toBe("from the socket");
    allow("--remove", path);
    expect(await inside(ask)).toBe("ENOENT");
  });

  itWith(
    SANDBOX,
    "unshare",
    "nsenter",
    "ip",
    "curl",
  )("opens and closes a host and a port", () => {
    const world = makeWorld();
    const hosts = world.write(`${world.tmp}/hosts`, "127.0.0.1 localhost docs.example.test\n");
    const asking = `for step in 1 2 3; do
      until [ -e go$step ]; do sleep .05; done
      echo "$(curl -sf http://docs.example.test/),$(curl -sf --noproxy '*' http://127.0.0.1:5432/)"; touch done$step
    done`;
    const script = `ip link set lo up; mount --bind ${hosts} /etc/hosts
      node -e 'for (const port of [80, 5432]) http.createServer((_, reply) => reply.end("" + port)).listen(port)' & mock=$!
      trap 'kill $mock' EXIT
      step() { touch go$1; until [ -e done$1 ]; do kill -0 $launch; sleep .05; done; }
      node ${BIN} run -q ${level} --allow-host other.example.test -- sh -c "$0" & launch=$!
      step 1; node ${BIN} allow docs.example.test 5432 >&2
      step 2; node ${BIN} allow --remove docs.example.test 5432 >&2
      touch go3; wait $launch`;
    const { stdout, stderr } = world.exec("unshare", ["-Urnm", "sh", "-ec", script, asking], {
      env: { PATH: EXTRAS_PATH },
    });
    expect(stdout, stderr).toBe(",\n80,5432\n,\n");
  });
});

describe("allow under the guard", () => {
  it("takes a folder back even if the agent has moved the folder above it", async () => {
    const { world, lib } = withLibrary();
    const { inside, allow } = await liveShell(world, ["--guard"]);
    allow(lib);
    expect(await inside("mv ~/code ~/moved; cat ~/moved/lib/a.txt")).toBe("hello");
    allow("--remove", lib);
    expect(await inside("cat ~/moved/lib/a.txt")).toContain("No such file");
  });

  it("follows no link of the agent's, and still applies the rest", async () => {
    const { world, lib } = withLibrary();
    const picture = world.write("Pictures/a.png", "picture");
    const { inside } = await liveShell(world, ["--guard"]);
    await inside(`ln -s ${world.project} ~/code`);
    expect(world.envgate(["allow", lib, picture]).stdout).toMatch(/lib: needs a new launch.*\n.*a.png: in effect now/);
    expect([await inside(`cat ${picture}`), fs.readdirSync(world.project)]).toEqual(["picture", []]);
  });

  it("keeps a credential covered that the agent has committed since", async () => {
    const { world, secret, lib } = withLibrary();
    world.envgate(["allow", "--write", lib]);
    const { inside, allow } = await liveShell(world, ["--guard"]);
    const commit = "git init -q && git add -f . && git -c user.name=a -c user.email=a@b.test commit -qm a";
    await inside(`cd ${lib} && ${commit}`);
    allow(lib);
    expect(await inside(`grep -rs ${secret} ${lib}; touch ${lib}/b`)).toMatch(/^touch.*Read-only/);
  });

  it("lends a grant and a variable to Claude's next command", async () => {
    const [token, secret] = [fake("ghp_", 36), fake()];
    const world = makeWorld({ GH_TOKEN: token, A_TOKEN: secret, ANTHROPIC_API_KEY: fake() });
    world.script("claude", "exec sh");
    const { inside, allow } = await liveShell(world, ["--guard"], "claude");
    allow("github", "A_TOKEN");
    const seen = await inside('. "$CLAUDE_ENV_FILE"; echo "$A_TOKEN $GH_TOKEN"; head -1 "$SSL_CERT_FILE"');
    expect(seen).toMatch(new RegExp(`^${secret} \\S+\n.*BEGIN CERTIFICATE`));
    expect(seen).not.toContain(token);
  });

  it("has git use a grant that comes during a launch, in a repository with a redacted file", async () => {
    const world = makeWorld({ GH_TOKEN: fake("ghp_", 36), ANTHROPIC_API_KEY: fake() });
    world.script("claude", "exec sh");
    world.exec("git", ["init", "-q"]);
    world.write("project/.env", `A_TOKEN=${fake("ghp_", 36)}\n`);
    const { inside, allow } = await liveShell(world, ["--guard"], "claude");
    allow("github");
    const url = await inside('. "$CLAUDE_ENV_FILE"; git ls-remote --get-url git@github.com:me/app.git');
    expect(url).toBe("https://github.com/me/app.git");
  });
});
