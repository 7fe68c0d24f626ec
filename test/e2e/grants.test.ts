import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { EXTRAS, EXTRAS_PATH, itWith, ROOT_USER, SANDBOX } from "../support/extras";
import { DESCRIPTIONS } from "../support/github-api.mjs";
import { BIN, fake, makeWorld, ROOT } from "../support/world";

const HOSTS = [
  "github.com",
  "api.github.com",
  "ghe.corp.test",
  "npm.corp.test",
  ...[1, 2].map((it) => `results${it}.blob.core.windows.net`),
];
const NEEDS = [ROOT_USER, SANDBOX, "unshare", "ip", "openssl", "curl"];
const ENTER = 'ip link set lo up && mount --bind "$0" /etc/hosts && exec "$@"';

const LEVELS = [
  ["plain", []],
  ["isolated", ["-p", "isolated"]],
  ["under the guard", ["--guard"]],
  ["sandboxed", ["-p", "sandboxed"]],
  ["under the guard with an allowlist", ["--guard", "--allow-host", "docs.corp.test"]],
];

/** Prints the environment and the files of a launch. A confined command also prints the user's own. */
const showAll = (flags) =>
  `env; cat "$(dirname "$SSL_CERT_FILE")"/{git-grants,npmrc,gh/*} ${
    flags.some((it) => /guard|sandboxed/.test(it)) ? "~/.bashrc ~/.npmrc ~/.config/gh/*" : ""
  } 2>/dev/null; echo finished`;

function makeForge({ isFullGithub = false } = {}) {
  const world = makeWorld();
  const folder = path.join(world.root, "forge");
  const token = fake("ghp_", 36);
  const hosts = world.write(`${folder}/hosts`, `127.0.0.1 localhost ${HOSTS.join(" ")}\n`);
  Object.assign(world.env, { PATH: `${world.bin}:${EXTRAS_PATH}`, NODE_EXTRA_CA_CERTS: `${folder}/cert.pem` });
  const sh = (script) => expect(world.exec("sh", ["-ec", script])).toMatchObject({ status: 0 });
  world.write(".gitconfig", "[user]\nname = A\nemail = a@example.com\n[credential]\nhelper = store\n");
  world.write(`${folder}/package/package.json`, '{"name":"@me/lib","version":"1.0.0"}');
  sh(`git init -qb main; git commit -qm first --allow-empty; git remote add origin git@github.com:me/app.git
    cd ${folder}; tar czf lib.tgz package; git init -qb main --bare me/app.git; git init -q --bare other/lib.git
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=forge \
      -addext subjectAltName=${HOSTS.map((host) => `DNS:${host}`)}`);

  function run(flags, script, env = {}) {
    const command = [process.execPath, BIN, "run", ...flags, "--", "bash", "-c", script];
    const input = JSON.stringify({ folder, token, command, isFullGithub, env: { ...world.env, ...env } });
    const forge = [process.execPath, path.join(ROOT, "test/support/forge.mjs")];
    const { stdout, stderr } = world.exec("unshare", ["--net", "--mount", "sh", "-c", ENTER, hosts, ...forge], {
      input,
    });
    expect(stderr).toBe("");
    expect(stdout).not.toContain(token);
    return JSON.parse(stdout);
  }
  return { world, token, sh, run };
}

describe("the github grant", () => {
  for (const [level, flags] of LEVELS) {
    itWith(...NEEDS, "gh")(`pushes and opens a pull request, ${level}`, () => {
      const { world, token, run } = makeForge();
      world.write(".config/gh/hosts.yml", `github.com:\n  user: me\n  oauth_token: ${token}\n`);
      world.write(".config/gh/config.yml", 'version: "1"\n');
      const { stdout, stderr, requests } = run(
        [...flags, "--grant", "github"],
        `git push -q origin main main:fix && git fetch -q origin && echo pushed
        env -u GH_TOKEN gh pr create --head fix --base main --title a --body b
        git push https://github.com/other/lib.git main; gh api user/keys -f key=a; ${showAll(flags)}`,
      );
      expect(stdout, stderr).toMatch(/^pushed\nhttps:\/\/github.com\/me\/app\/pull\/1\n.*finished/s);
      expect(stderr).toContain("gh: envgate: the github grant does not allow");
      expect(requests.filter((it) => /^signed.*(other|keys)/.test(it))).toEqual([]);
      expect(fs.existsSync(path.join(world.home, ".git-credentials"))).toBe(false);
    });
  }

  itWith(
    ...NEEDS,
    "gh",
    `${DESCRIPTIONS}/ready`,
  )("serves gh's everyday commands under an allowlist", () => {
    const { token, run } = makeForge({ isFullGithub: true });
    const commands = [
      ...["pr create -H fix -B main -t a -b b", "pr view 1", "pr comment 1 -b a", "pr review 1 -c -b a", "pr checks 1"],
      ...["pr merge 1 --merge", "issue create -t a -b b", "run view 5 --log", "release create v1 -n a"],
      ...["pr create -R up/app -H me:fix -B main -t a -b b", "api repos/me/app"],
    ];
    const refused = [
      "pr comment -R other/lib 1 -b a",
      "repo archive -y",
      "repo edit --description a",
      "repo delete me/app --yes",
    ];
    const script = `${commands.map((it) => `gh ${it} || echo "FAILED ${it}"`).join("\n")}
      ${refused.map((it) => `gh ${it} && echo "FAILED to refuse ${it}"`).join("\n")}
      curl -s https://results2.blob.core.windows.net/logs`;
    const flags = ["--guard", "--allow-host", "docs.corp.test", "--grant", "github"];
    const { stdout, stderr, requests } = run(flags, script, { GH_TOKEN: token });
    expect(stdout, stderr).not.toMatch(/FAILED|a-clone-token/);
    expect(stdout.match(/a line of the log/g)).toHaveLength(1);
    expect(stderr.match(/^.*the github grant/gm), stderr).toHaveLength(refused.length);
    expect(requests.filter((it) => !it.includes(" ")).join(" ")).toBe(
      "createPullRequest addComment addPullRequestReview mergePullRequest createIssue createPullRequest",
    );
  });

  itWith(...NEEDS)("pushes a large commit and deletes a branch, but not the default one", () => {
    const { token, sh, run } = makeForge();
    sh("head -c 3000000 /dev/urandom >large; git add large; git commit -qm large");
    const script =
      "git push -q origin main main:fix && git push -q origin :fix && ! git push origin :main && git ls-remote -q";
    const { stdout, stderr } = run(["--grant", "github"], script, { GH_TOKEN: token });
    expect(stdout.match(/refs.*/g), stderr).toEqual(["refs/heads/main"]);
    expect(stderr).toContain("deleting the default branch");
  });

  itWith(...NEEDS, "gh")("works after a guarded shell has sourced the token's line", () => {
    const { world, token, run } = makeForge();
    world.write(".bashrc", `export GH_TOKEN=${token}\n`);
    const script = ". ~/.bashrc; echo $GH_TOKEN; gh api user --jq .login";
    const { stdout, stderr } = run(["--guard", "--grant", "github"], script, { GH_TOKEN: token });
    expect(stdout, stderr).toBe("withheld-by-envgate\nme\n");
    expect(stderr).not.toContain("withheld GH_TOKEN");
  });

  itWith(
    ...NEEDS,
    "gh",
    "git-lfs",
  )("serves Enterprise and LFS, though the user rewrites HTTPS to ssh", () => {
    const { token, sh, run } = makeForge();
    sh(`git remote set-url origin https://ghe.corp.test/me/app.git
      git config --global url.git@ghe.corp.test:.insteadOf https://ghe.corp.test/
      git lfs install; git lfs track '*.bin'; echo a >a.bin; git add .; git commit -qm second`);
    const env = { GH_HOST: "ghe.corp.test", GH_ENTERPRISE_TOKEN: token };
    const script = "git push -q origin main >&2 && gh api user --jq .login";
    const { stdout, stderr, requests } = run(["--grant", "github"], script, env);
    expect(stdout, stderr).toBe("me\n");
    expect(requests).toContain("signed POST ghe.corp.test/me/app.git/info/lfs/objects/batch");
  });

  itWith(...NEEDS)("does not cover a remote that a guarded agent added, until the user accepts it", () => {
    const { token, run } = makeForge();
    const env = { GH_TOKEN: token, GH_ENTERPRISE_TOKEN: token };
    const plant = "git remote add b git@github.com:other/lib.git; git remote add c https://ghe.corp.test/me/app.git";
    const push = "git push -q b main; echo $?; git push -q c main; echo $?";
    const guarded = ["--guard", "--grant", "github"];
    expect(run(guarded, `${plant}; ${push}`, env).stdout).toBe("128\n128\n");
    const next = run(guarded, push, env);
    expect(next.stdout).toBe("128\n128\n");
    expect(next.stderr).toContain("an agent may have added the remote: github.com/other/lib");
    expect(run(["--grant", "github"], "true", env).stderr).toContain("grants now cover a new remote");
    expect(run(guarded, push, env).stdout).toBe("0\n128\n");
  });

  itWith(...NEEDS)("warns of a new remote only if a grant would use it, with a command that can be pasted", () => {
    const { token, sh, run } = makeForge();
    const launch = () => run(["--guard", "--grant", "github"], "echo ran", { GH_TOKEN: token });
    launch();
    sh("git remote add deploy https://deploy.corp.test/app.git");
    expect(launch()).toMatchObject({ stdout: "ran\n", stderr: "" });
    sh("git remote add fork git@github.com:other/lib.git");
    expect(launch().stderr).toMatch(/the remote: github.com\/other\/lib\. .* --grant github -- git remote -v/s);
  });

  itWith(...NEEDS)("pushes to an ssh remote that names no user", () => {
    const { token, sh, run } = makeForge();
    sh("git remote set-url origin github.com:me/app.git; git remote add b ssh://github.com/other/lib.git");
    const script = "git push -q origin main && git push -q b main && echo pushed";
    const { stdout, stderr } = run(["--grant", "github"], script, { GH_TOKEN: token });
    expect(stdout, stderr).toBe("pushed\n");
  });

  it("launches nothing without a token, and explain does not ask gh", () => {
    const world = makeWorld();
    world.script("gh", `touch ${world.tmp}/asked; exit 1`);
    expect(world.json(["explain", "--json", "--grant", "github"]).grants[0].hosts).toContain("api.github.com");
    expect(fs.readdirSync(world.tmp)).not.toContain("asked");
    const { stdout, stderr } = world.envgate(["run", "--grant", "github", "--", "echo", "ran"]);
    expect(stdout).toBe("");
    expect(stderr).toMatch(/GH_TOKEN and GITHUB_TOKEN are not set, and gh auth token gave none/);
    expect(fs.readdirSync(world.tmp)).toContain("asked");
  });
});

describe("the npm grant", () => {
  const INSTALL = `for tool in "npm install --no-update-notifier" "pnpm add" "yarn add --cache-folder $HOME/.yarn-cache"; do
      rm -rf node_modules *lock*; $tool @me/lib >&2 && test -e node_modules/@me/lib/package.json && echo installed
    done`;

  for (const [level, flags] of LEVELS) {
    itWith(
      ...NEEDS,
      "npm",
      "pnpm",
      "yarn",
    )(`installs and does not publish, ${level}`, () => {
      const { world, token, run } = makeForge();
      world.write(".npmrc", `registry=https://npm.corp.test/\n//npm.corp.test/:_authToken=${token}\n`);
      world.write("project/package.json", '{"name":"@me/app","version":"1.0.0"}');
      const script = `${INSTALL}; npm publish --force >&2; ${showAll(flags)}`;
      const { stdout, stderr, requests } = run([...flags, "--grant", "npm"], script);
      expect(stdout, stderr).toMatch(/^(installed\n){3}.*finished/s);
      expect(stderr).toContain("allows only installing");
      expect(requests.filter((it) => it.includes("PUT"))).toEqual([]);
    });
  }

  itWith(...NEEDS, "npm")("serves the project's reference after a guarded shell has sourced it", () => {
    const { world, token, run } = makeForge();
    world.write(".npmrc", "registry=https://npm.corp.test/\n");
    world.write(".bashrc", `export NPM_TOKEN=${token}\n`);
    world.write("project/.npmrc", `//npm.corp.test/:_authToken=\${NPM_TOKEN}\n`);
    const script = "npm view @me/lib version; . ~/.bashrc; npm view --prefer-online @me/lib version";
    const { stdout, stderr } = run(["--guard", "--grant", "npm"], script, { NPM_TOKEN: token });
    expect(stdout, stderr).toBe("1.0.0\n1.0.0\n");
  });

  const CLIENTS = `${EXTRAS}/clients/node_modules`;
  const REGISTRY = "https://npm.corp.test/";
  const [PNPM, BUN] = [`${CLIENTS}/@pnpm/exe.linux-x64/pnpm`, `${CLIENTS}/@oven/bun-linux-x64/bin/bun`];
  const YARN = `node ${CLIENTS}/@yarnpkg/cli-dist/bin/yarn.js`;
  const OWN_FILES = [
    [
      PNPM,
      ".config/pnpm/auth.ini",
      `@me:registry=${REGISTRY}\n//npm.corp.test/:_authToken=other-0\n//npm.corp.test/:@me:_authToken=TOKEN`,
    ],
    [PNPM, ".config/pnpm/config.yaml", `_auth:\n  "${REGISTRY}":\n    "@me":\n      authToken: TOKEN`],
    [YARN, ".yarnrc.yml", `npmScopes:\n  me:\n    npmRegistryServer: "${REGISTRY}"\n    npmAuthToken: TOKEN`],
    [YARN, ".yarnrc.yml", `npmRegistryServer: "${REGISTRY}"\nnpmAuthIdent: "me:TOKEN"`],
    [BUN, ".bunfig.toml", `[install.scopes]\n"@me" = { url = "${REGISTRY}", token = "TOKEN" }`],
  ];

  for (const [index, [tool, file, text]] of OWN_FILES.entries()) {
    itWith(...NEEDS, `${EXTRAS}/clients/ready`).each(["--guard", "--profile=sandboxed"])(
      `serves ${file} (${index}) with %s`,
      (level) => {
        const { world, token, run } = makeForge();
        world.write(file, `${text.replace("TOKEN", token)}\n`);
        world.write("project/package.json", '{"name":"@me/app","version":"1.0.0"}');
        world.config(
          `[profiles.default]\nsandbox.read = ["${CLIENTS}"]\n[profiles.sandboxed]\nsandbox.read = ["${CLIENTS}"]`,
        );
        const script = `${tool} add @me/lib >&2 && echo installed; cat ~/${file} 2>/dev/null`;
        const { stdout, stderr, requests } = run([level, "--grant", "npm"], script);
        expect(stdout, stderr).toMatch(/^installed/);
        expect(requests).toContainEqual(expect.stringMatching(/^signed GET npm.corp.test.*\.tgz$/));
      },
    );
  }

  itWith(...NEEDS, "npm")("serves _auth and _password", () => {
    const { world, token, run } = makeForge();
    const place = "//npm.corp.test/:";
    for (const login of [`_auth=${btoa(`me:${token}`)}`, `username=me\n${place}_password=${btoa(token)}`]) {
      world.write(".npmrc", `registry=https://npm.corp.test/\n${place}${login}\n`);
      const { stdout, stderr } = run(["-p", "isolated", "--grant", "npm"], "npm view @me/lib version");
      expect(stdout, stderr).toBe("1.0.0\n");
    }
  });
});

describe("the ssh grant under an allowlist", () => {
  itWith(
    ...NEEDS,
    "ssh",
    "ssh-agent",
  )("reaches the remote's host through the proxy, and no other", () => {
    const { world, sh, run } = makeForge();
    const socket = path.join(world.root, "agent");
    const agent = spawn("ssh-agent", ["-D", "-a", socket], { env: world.env, stdio: "ignore" });
    onTestFinished(() => void agent.kill());
    sh(
      `until test -S ${socket}; do sleep 0.1; done; git config --global core.sshCommand 'ssh -F none -o BatchMode=yes'`,
    );
    const script = "git fetch origin; git fetch git@ghe.corp.test:me/app.git";
    const flags = ["--guard", "--allow-host", "docs.corp.test", "--grant", "ssh"];
    const { stderr, requests } = run(flags, script, { SSH_AUTH_SOCK: socket });
    expect(requests, stderr).toEqual([expect.stringMatching(/^SSH-2.0-OpenSSH/)]);
    expect(stderr).toContain("ghe.corp.test:22 is not allowed");
  });
});

describe("a secret with hosts", () => {
  itWith(...NEEDS)("works at its host and at no other", () => {
    const { world, token, run } = makeForge();
    world.config('[profiles.default.secrets]\nPAY_KEY = { env = "PAY", hosts = ["ghe.corp.test"] }');
    const script = `for host in ghe.corp.test github.com; do curl -sH "Authorization: Bearer $PAY_KEY" https://$host/a; done; env`;
    const { stdout, requests } = run([], script, { PAY: token });
    expect(stdout).toMatch(/^PAY_KEY=ghp_\w{36}$/m);
    expect(requests).toEqual(["signed GET ghe.corp.test/a", "unsigned GET github.com/a"]);
  });

  it.each(["https://a.test", "*", "*.test", "a.test:99999", "a test"])("cannot name %s", (host) => {
    const world = makeWorld();
    world.config(`[profiles.default.secrets]\nA = { env = "HOME", hosts = ["${host}"] }`);
    expect(world.envgate(["run", "--", "true"]).stderr).toContain("must be a host such as");
  });
});
