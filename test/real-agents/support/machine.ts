import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { EXTRAS, itWith, LINUX, NODE_24, ROOT_USER } from "../../support/extras";
import { fake, ROOT } from "../../support/world";

/** Each run has a network and mounts of its own, so these are the same in all of them. */
const MODEL_PORT = 8199;
export const MODEL_URL = `http://127.0.0.1:${MODEL_PORT}`;
export const HOME = "/home/dev";
export const PROJECT = `${HOME}/project`;

export const MODULES = `${EXTRAS}/agents/node_modules`;
const TIRITH_FOLDER = `${MODULES}/@sheeki03/tirith-linux-x64/bin`;
export const SEARCH_PATH = `${path.dirname(NODE_24)}:${MODULES}/.bin:${TIRITH_FOLDER}:/usr/bin:/bin`;

/** How to start envgate in the machine. On Node 20 it supervises; on Node 24 it can replace itself. */
export const ENVGATE = {
  "this Node": ["/mnt/node", "/mnt/envgate/bin/envgate.js"],
  "Node 24": [NODE_24, "/mnt/envgate/bin/envgate.js"],
};

/** The agent's own key, and the credentials that every run has in its environment. */
export const OWN_KEY = fake("sk-");
export const PLANTED = {
  OPENAI_ADMIN_KEY: fake("sk-admin-"),
  GH_TOKEN: fake("github_pat_", 36),
  AWS_SECRET_ACCESS_KEY: fake("", 40),
  DATABASE_URL: `postgres://app:${fake()}@localhost/app`,
};

export const MACHINE_NEEDS = [LINUX, ROOT_USER, "unshare", "setpriv", "ip", `${EXTRAS}/agents/ready`];
export const itInMachine = itWith(...MACHINE_NEEDS);

export interface MachineOptions {
  /** The command that the model asks for; `env` by default. */
  shell?: string;
  /** Commands that it asks for before that one, each in a turn of its own. */
  earlierCommands?: string[];
  /** A tool call for the model to make in its place. `code` is for Codex's `exec` tool. */
  call?: { name: string; args?: object; namespace?: string; code?: string };
  /** Added to the environment; `undefined` removes a name. */
  env?: Record<string, string | undefined>;
  /** By paths that start with `home/`. The working directory is `home/project`. A text with a `#!` is executable. */
  files?: Record<string, string>;
  /** More values to look for in what the model was sent, by the label that `leaked` gives them. */
  watch?: Record<string, string>;
  /** Speak ACP to the command, with these additions to `session/new`. */
  acp?: object;
  /** The hosts that the mock stands in for, and its certificate for them. */
  vendor?: { hosts: string[]; key: string; cert: string };
  /** JSON for the mock to answer with, by the end of a path. */
  replies?: Record<string, object>;
  timeout?: number;
}

function makeStage(files: Record<string, string>) {
  const stage = fs.mkdtempSync(path.join(os.tmpdir(), "eg-machine-"));
  onTestFinished(() => fs.rmSync(stage, { recursive: true, force: true, maxRetries: 3 }));
  const copy = (from, to) => fs.cpSync(path.join(ROOT, from), path.join(stage, to), { recursive: true });
  for (const entry of ["bin", "dist", "package.json"]) copy(entry, `envgate/${entry}`);
  copy("test/real-agents/machine", "machine");
  copy("node_modules/@lydell", "machine/node_modules/@lydell");
  fs.mkdirSync(path.join(stage, "home/project"), { recursive: true });
  for (const [file, content] of Object.entries(files)) {
    const target = path.join(stage, file);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, content, { mode: content.startsWith("#!") ? 0o755 : 0o644 });
  }
  return stage;
}

async function enter(stage: string, job: object) {
  const namespaces = ["--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"];
  const entry = ["bash", path.join(stage, "machine/enter"), stage, process.execPath, SEARCH_PATH];
  const child = spawn("unshare", [...namespaces, ...entry], { env: { PATH: "/usr/sbin:/usr/bin:/sbin:/bin" } });
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stdin.end(JSON.stringify(job));
  const [report, errors, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  if (code !== 0) throw new Error(`the private machine failed: ${errors}`);
  return JSON.parse(report);
}

/** Runs a command as an ordinary user with loopback only, a new home, made-up credentials and the mock model up. */
export async function runInMachine(argv: string[], options: MachineOptions = {}) {
  const { shell = "env", call, acp, files = {}, timeout = 120_000 } = options;
  const env = {
    HOME,
    PATH: SEARCH_PATH,
    HTTPS_PROXY: MODEL_URL,
    NO_PROXY: "127.0.0.1,localhost",
    AWS_EC2_METADATA_DISABLED: "true",
    METADATA_SERVER_DETECTION: "none",
    ...PLANTED,
    ...options.env,
  };
  // The quotes tell the command's output from an echo of the command. Without the pause, Qwen now and then loses the
  // end of what a quick command printed.
  const model = {
    port: MODEL_PORT,
    command: `${shell}; echo RAN_4"2"${argv.includes("qwen") ? "; sleep 0.5" : ""}`,
    call,
    earlierCommands: options.earlierCommands,
    vendor: options.vendor,
    replies: options.replies,
  };
  const stage = makeStage(files);
  const { exit, stdout, stderr, requests, toModel } = await enter(stage, { argv, env, acp, timeout, model });

  const bodies = JSON.stringify(requests.map(({ body }) => body));
  const watched = Object.entries({ ...PLANTED, own: OWN_KEY, ...options.watch });
  return {
    exit,
    stdout,
    stderr,
    output: stdout + stderr,
    /** Every request to the model: method, url, headers, tools and body. */
    requests,
    /** The tool results that the model was sent. */
    toModel,
    tools: [...new Set<string>(requests.flatMap(({ tools }) => tools))],
    ran: toModel.includes("RAN_42"),
    authenticated: requests.some(({ headers }) => JSON.stringify(headers).includes(OWN_KEY)),
    /** What reached the model: names in PLANTED, labels in `watch`, and "own" for the agent's key. */
    leaked: watched.filter(([, value]) => bodies.includes(value)).map(([label]) => label),
    /** Where `home/…` lies outside the machine, until the test ends. */
    path: (file: string) => path.join(stage, file),
    read: (file: string) => fs.readFileSync(path.join(stage, file), "utf8"),
  };
}

/** Runs the text of an ES module there. It can import "./terminal.mjs" and "@lydell/node-pty". */
export const runScriptInMachine = (source: string, args: string[] = [], options: MachineOptions = {}) =>
  runInMachine(["node", "/mnt/machine/script.mjs", ...args], {
    ...options,
    files: { ...options.files, "machine/script.mjs": source },
  });
