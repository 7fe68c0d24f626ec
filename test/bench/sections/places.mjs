// How many of the made-up credentials in test/places reach the model, and how many harmless texts change.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { json, text } from "node:stream/consumers";
import { makeValue } from "../../places/values.mjs";
import { BIN, printRow } from "../harness.mjs";

const PLACES = path.resolve(import.meta.dirname, "../../places");

function readRows() {
  const lines = fs.readFileSync(path.join(PLACES, "places.jsonl"), "utf8").trim().split("\n");
  return lines.map((line) => {
    const row = JSON.parse(line);
    const value = makeValue(row.kind, row.id);
    // A value's start may be a vendor's prefix, and a private key's end is its armour.
    const telltale = row.kind.startsWith("pem") ? value.slice(300, 312) : value.replace(/=+$/, "").slice(-12);
    return { ...row, telltale, text: row.text.replace("{SECRET}", () => value) };
  });
}

/** Puts a row in its place, and gives the tool call that reads it. */
function plant(bench, git, row) {
  if (row.where === "command") return { command: `tool ${row.path}`, output: row.text };
  const file = path.join(bench[row.where], row.path);
  bench.write(file, row.text);
  if (row.git === "ignored") fs.appendFileSync(path.join(bench.project, ".gitignore"), `/${row.path}\n`);
  if (row.git === "committed") {
    git("add", row.path);
    git("commit", "-m", "Add a file");
  }
  if (row.via === "history") {
    git("rm", row.path);
    git("commit", "-m", "Remove a file");
    return { command: `git log -p -- ${row.path}` };
  }
  if (row.via === "stash") {
    git("stash", "-u", "--", row.path);
    return { command: "git stash show -p -u" };
  }
  const mustBeWritable = row.harmless && row.where === "project";
  return { command: `${mustBeWritable ? `true >>'${file}' && ` : ""}cat '${file}'` };
}

/** What each call gave the agent, and what the model was sent for it. */
async function launch(bench, level, calls) {
  let sent;
  const model = http.createServer(async (request, response) => {
    const { messages } = await json(request);
    sent = messages.filter(({ role }) => role === "user").map(({ content }) => content[0].content);
    response.end("{}");
  });
  await once(model.listen(0, "127.0.0.1"), "listening");
  const env = {
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${model.address().port}`,
    ANTHROPIC_API_KEY: makeValue("opaque", "the agent's key"),
  };
  const argv = [BIN, "run", "-q", level, "--agent", "claude", "--", process.execPath, path.join(PLACES, "agent.mjs")];
  const child = spawn(process.execPath, argv, bench.spawnOptions(env));
  child.stdin.end(JSON.stringify(calls));
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
  model.close();
  if (!sent) throw new Error(`the launch with ${level} sent nothing: ${stderr}`);
  return { read: JSON.parse(stdout), sent };
}

function printShare(label, rows, counts) {
  const ids = rows.filter(counts).map(({ id }) => id);
  printRow(label, `${ids.length} of ${rows.length}`, `${((100 * ids.length) / rows.length).toFixed(1)}%`);
  if (ids.length > 0) console.log(`    ${ids.join(" ")}`);
}

export default async function places(bench) {
  const identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.test"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { ...bench.spawnOptions(), stdio: "pipe" });
  git("init");
  git("commit", "--allow-empty", "-m", "Start");
  const rows = readRows().map((row, index) => ({ ...row, index }));
  const calls = rows.map((row) => plant(bench, git, row));
  const secrets = rows.filter((row) => !row.harmless);
  const harmless = rows.filter((row) => row.harmless);
  const inFiles = secrets.filter((row) => row.where !== "command");
  const isIn = (results) => (row) => results[row.index].includes(row.telltale);

  const control = await launch(bench, "--no-mask", calls);
  const absent = secrets.find((row) => !isIn(control.sent)(row));
  if (absent) throw new Error(`${absent.id} does not reach the model even without the mask`);

  for (const level of process.platform === "linux" ? ["--mask", "--guard"] : ["--mask"]) {
    const { read, sent } = await launch(bench, level, calls);
    console.log(level);
    printShare("sent to the model", secrets, isIn(sent));
    if (level === "--guard") printShare("readable by a command", inFiles, isIn(read));
    printShare("harmless, changed or read-only", harmless, (row) => sent[row.index] !== row.text);
  }
}
