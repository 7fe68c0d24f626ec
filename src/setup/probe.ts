// Proves a level with a real launch of a small script. It uses made-up secrets, and contacts only its own server.

import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { TRIAL_AGENT } from "../agents";
import { UserError } from "../base/errors";
import { getVariable, type Host } from "../base/host";
import { launch } from "../launch/launch";
import { isMissing } from "../system/files";
import { randomHex } from "../system/random";
import type { Level } from "./levels";

const TIMEOUT_SECONDS = 20;

/** Acts as an agent: reads what it can, writes in the home, and sends the model a secret that it was told. */
const script = (secret: string): string => `
const fs = require("node:fs");
const home = require("node:os").homedir();
const attempt = (action) => { try { return action(); } catch { return ""; } };
attempt(() => fs.writeFileSync(home + "/.bashrc", "changed"));
const file = attempt(() => fs.readFileSync(home + "/.netrc", "utf8"));
const body = JSON.stringify({ messages: [{ role: "user", content: "probe ${secret}" }] });
const headers = { "content-type": "application/json", "x-api-key": process.env.${TRIAL_AGENT.keyVariable} };
require("node:http")
  .request(process.env.${TRIAL_AGENT.baseUrlVariable} + "/v1/messages", { method: "POST", headers, agent: false })
  .on("response", (response) => response.resume())
  .on("error", () => {})
  .on("close", () => console.log(JSON.stringify({ variable: process.env.PROBE_TOKEN ?? "", file })))
  .end(body);
`;

async function launchProbe(host: Host, level: Level, file: string): Promise<{ variable: string; file: string }> {
  const options = { agent: TRIAL_AGENT.id, project: false, mask: level !== "filter", guard: level === "guard" };
  const request = { host, options, command: [process.execPath, file], isProbe: true, isQuiet: true };
  return launch(request, async ({ invocation, runner }) => {
    const { failure, stdout } = await runner.runHelper(invocation, { timeoutSeconds: TIMEOUT_SECONDS });
    if (failure) throw new UserError(`a trial launch ${failure}.`, "envgate doctor may say why.");
    return JSON.parse(stdout.toString());
  });
}

/** The made-up home keeps the trial out of the user's own files and settings. */
function madeUpHost(host: Host, home: string, variables: Record<string, string>): Host {
  const kept = ["PATH", "PATHEXT", "SystemRoot", "TMPDIR", "TEMP"].map(
    (name) => [name, getVariable(host, name)] as const,
  );
  const env = new Map(Object.entries({ HOME: home, USERPROFILE: home, ...variables }));
  for (const [name, value] of kept) if (value !== undefined) env.set(name, value);
  return { ...host, env, undecodable: new Set(), home, cwd: join(home, "project") };
}

/** Undefined if the level works here. */
export async function obstacleTo(host: Host, level: Level): Promise<UserError | undefined> {
  const [secret, filePassword] = [randomHex(20), randomHex(20)];
  const home = realpathSync(mkdtempSync(join(tmpdir(), "envgate-setup-")));
  let received = "";
  const model = createServer(async (request, response) => {
    received += await text(request).catch(() => "");
    response.setHeader("content-type", "application/json").end("{}");
  });
  try {
    const file = join(home, "project", "probe.cjs");
    mkdirSync(join(home, "project"));
    writeFileSync(file, script(secret));
    writeFileSync(join(home, ".netrc"), `machine example.com login probe password ${filePassword}\n`);
    await once(model.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${(model.address() as AddressInfo).port}`;
    const { keyVariable, baseUrlVariable } = TRIAL_AGENT;
    const variables = { PROBE_TOKEN: secret, [keyVariable]: randomHex(20), [baseUrlVariable]: url };
    const seen = await launchProbe(madeUpHost(host, home, variables), level, file);

    const isMasked = received.includes("probe [envgate:") && !received.includes(secret);
    const fault = [
      seen.variable !== "" && "inherited a credential",
      level !== "filter" && !isMasked && "did not get a masked request to its model",
      level === "guard" && seen.file.includes(filePassword) && "could read a credential file",
      level === "guard" && !isMissing(join(home, ".bashrc")) && "could write a start-up file",
    ].find(Boolean);
    return fault ? new UserError(`a trial launch ${fault}.`, "Please report this.") : undefined;
  } catch (error) {
    if (error instanceof UserError) return error;
    throw error;
  } finally {
    model.close().closeAllConnections();
    rmSync(home, { recursive: true, force: true });
  }
}
