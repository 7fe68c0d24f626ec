// A stand-in agent. It runs each command on its input, sends the results to its model, and prints them.
import { spawnSync } from "node:child_process";
import { json } from "node:stream/consumers";

const calls = await json(process.stdin);
const results = calls.map(({ command, output }) => output ?? String(spawnSync("sh", ["-c", command]).stdout));
const messages = calls.flatMap(({ command }, index) => [
  { role: "assistant", content: [{ type: "tool_use", id: `t${index}`, name: "Bash", input: { command } }] },
  { role: "user", content: [{ type: "tool_result", tool_use_id: `t${index}`, content: results[index] }] },
]);
await fetch(`${process.env.ANTHROPIC_BASE_URL}/v1/messages`, {
  method: "POST",
  headers: { "x-api-key": process.env.ANTHROPIC_API_KEY, "content-type": "application/json" },
  body: JSON.stringify({ messages }),
});
console.log(JSON.stringify(results));
