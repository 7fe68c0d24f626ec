// For the code caches: launches a stand-in agent that sends one request through the mask to a server in this process.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";

const AGENT = `
const { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: key } = process.env;
const call = { role: "assistant", content: [{ type: "tool_use", input: { command: "cat .env" } }] };
const result = { role: "user", content: require("node:fs").readFileSync(".env") + "\\n  password: " + key.slice(16) };
const body = JSON.stringify({ messages: [call, result] });
fetch(url + "/v1/messages", { method: "POST", headers: { "x-api-key": key }, body }).then((it) => it.text());`;

const server = createServer((request, response) => request.pipe(response));
await once(server.listen(0, "127.0.0.1"), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
const args = [process.argv[2] ?? "", "run", "--agent", "claude", "--", process.execPath, "-e", AGENT];
const env = { ...process.env, ANTHROPIC_BASE_URL: `http://127.0.0.1:${port}` };
await once(spawn(process.execPath, args, { env, stdio: "ignore" }), "exit");
server.close();
server.closeAllConnections();
