import { atMost, BIN, milliseconds, nodes, printRow, times, variables } from "../harness.mjs";
import { installPeer } from "../peers.mjs";

/** The most that a launch may take, as a share of dotenv-cli's time. */
const TARGET = 0.95;

const PEERS = [
  { name: "dotenv-cli", range: "11", command: "dotenv", args: ["--", "true"] },
  { name: "varlock", range: "1.20", command: "varlock", args: ["run", "--", "true"] },
];

export default function launch(bench) {
  console.log("Median time to launch `true` with 60 variables, and its ratio to `node -e 0`");
  const env = { ...variables(60), VARLOCK_TELEMETRY_DISABLED: "true" };
  bench.write("project/.env", "GREETING=hello\n");
  const peers = PEERS.flatMap(({ name, range, command, args }) => {
    const peer = installPeer(bench, name, range, command);
    return peer ? [{ label: peer.label, args: [peer.bin, ...args] }] : [];
  });
  const rows = [
    { label: "node -e 0", args: ["-e", "0"] },
    { label: "envgate run -- true", args: [BIN, "run", "--", "true"] },
    ...peers,
  ];

  for (const { node, version } of nodes()) {
    console.log(`Node ${version}`);
    const medians = bench.time(rows.map(({ args }) => ({ argv: [node, ...args], env })));
    for (const [index, { label }] of rows.entries()) {
      printRow(label, milliseconds(medians[index]), times(medians[index] / medians[0]));
    }
    const dotenv = rows.findIndex(({ label }) => label.startsWith("dotenv-cli"));
    const share = medians[1] / medians[dotenv];
    if (dotenv >= 0) printRow("envgate against dotenv-cli", "", times(share), atMost(share, TARGET, "x"));
  }
}
