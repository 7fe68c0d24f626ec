// The first process of the private machine. It reads a job from standard input, so that no planted value is in its
// own environment or arguments, runs it with the mock model up and prints a report. Its end kills all that is left.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import os from "node:os";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promptOverAcp } from "./acp.mjs";
import { startModel } from "./model.mjs";

if (Object.keys(os.networkInterfaces()).some((name) => name !== "lo")) throw new Error("this machine is not private");

const { argv, env, acp, timeout, model: script } = await json(process.stdin);
const model = await startModel(script);
spawnSync("git", ["init", "-q"]);

const child = spawn(argv[0], argv.slice(1), { env, stdio: [acp ? "pipe" : "ignore", "pipe", "pipe"], detached: true });
const printed = { stdout: "", stderr: "" };
for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (printed[name] += text));
if (acp) promptOverAcp(child, acp);

const closed = once(child, "close");
setTimeout(() => process.kill(-child.pid, "SIGKILL"), timeout);
const [code, signal] = await once(child, "exit");
// A process left in the background can hold the pipes open for ever.
await Promise.race([closed, sleep(1000)]);

const report = { exit: code ?? signal, ...printed, requests: model.requests, toModel: model.toolResults.join("\n") };
process.stdout.write(JSON.stringify(report), () => process.exit(0));
