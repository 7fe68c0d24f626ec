import { atMost, BIN, milliseconds, nodes, printRow, times, variables } from "../harness.mjs";
import { installPeer } from "../peers.mjs";

const TARGET = 1.7;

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
    { label: "envgate run -- true", args: [BIN, "run", "--", "true"], target: TARGET },
    ...peers,
  ];

  for (const { node, version } of nodes()) {
    console.log(`Node ${version}`);
    const medians = bench.time(rows.map(({ args }) => ({ argv: [node, ...args], env })));
    for (const [index, { label, target }] of rows.entries()) {
      const ratio = medians[index] / medians[0];
      printRow(label, milliseconds(medians[index]), times(ratio), ...(target ? [atMost(ratio, target, "x")] : []));
    }
  }
}
