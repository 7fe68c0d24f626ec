import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { atMost, BIN, EXTRAS, milliseconds, printRow, times } from "../harness.mjs";

const TARGET = 1.5;
const TIRITH = `${EXTRAS}/agents/node_modules/@sheeki03/tirith-linux-x64/bin/tirith`;
const FLAGS = "check --json --non-interactive --offline --no-daemon --shell posix";

export default async function hook(bench) {
  if (!fs.existsSync(TIRITH)) return console.log("Not measured: .ci/install-extras installs Tirith.");
  console.log("Median time of the installed hook, and what it adds to Tirith's own as a ratio to `node -e 0`");
  // Tirith gets a network of its own, on both sides of the comparison.
  const tirith = `${bench.home}/tirith`;
  fs.writeFileSync(tirith, `#!/bin/sh\nexec unshare -rn ${TIRITH} "$@"\n`, { mode: 0o755 });
  fs.writeFileSync(`${bench.home}/claude`, '#!/bin/sh\nprintf "%s\\n" "$2"; read line\n', { mode: 0o755 });
  const env = { TIRITH_PATH: tirith, TIRITH_FAIL_MODE: "closed", TIRITH_LOG: "0" };
  const launch = spawn(process.execPath, [BIN, "run", "--scan", "--", `${bench.home}/claude`], bench.spawnOptions(env));
  const [settings] = await once(launch.stdout, "data");
  const { command } = JSON.parse(settings).hooks.PreToolUse[0].hooks[0];

  const question = JSON.stringify({ tool_name: "Bash", tool_input: { command: "ls -la" } });
  const [node, alone, hooked] = bench.time([
    { argv: [process.execPath, "-e", "0"] },
    { argv: [tirith, ...FLAGS.split(" ")], env, input: "ls -la" },
    { argv: ["sh", "-c", `answer=$(${command}) && [ -z "$answer" ]`], input: question },
  ]);
  launch.stdin.end("\n");
  await once(launch, "exit");
  const added = (hooked - alone) / node;
  printRow("node -e 0", milliseconds(node));
  printRow("Tirith alone", milliseconds(alone));
  printRow("the hook", milliseconds(hooked), `+${times(added)}`, atMost(added, TARGET, "x"));
}
