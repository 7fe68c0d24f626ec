// A mock model. It asks for one tool call, and answers MOCK_DONE once it has seen a result.
// It is also the HTTPS proxy, where it records each tunnel and refuses it, unless it is to stand in for that host.
import { once } from "node:events";
import http from "node:http";
import { buffer } from "node:stream/consumers";
import tls from "node:tls";
import zlib from "node:zlib";
import { DIALECTS } from "./dialects.mjs";

const described = (command) => ({ args: { command, description: "mock call" } });

/** Each agent's shell tool, in order of preference, and how to ask it for a command. */
const SHELL_TOOLS = {
  Bash: described,
  bash: described,
  exec_command: (cmd) => ({ args: { cmd } }),
  shell_command: (command) => ({ args: { command } }),
  shell: (command) => ({ args: { command: ["bash", "-lc", command] } }),
  run_shell_command: described,
  exec: (cmd) => ({ code: `text((await tools.exec_command(${JSON.stringify({ cmd })})).output)` }),
};

/** On a subscription, Codex asks which host serves its account before it calls the model. */
const CHATGPT_ACCOUNT = {
  id: "account",
  workspace_backend_origin: "https://chatgpt.com",
  account_routing_override: "NO_CONSTRAINT",
};

function shellCall(tools, command) {
  for (const [name, ask] of Object.entries(SHELL_TOOLS)) {
    const tool = tools.find((offered) => offered.name === name);
    if (tool) return { name, namespace: tool.namespace, ...ask(command) };
  }
}

function offeredTools({ tools = [], input }) {
  const flatten = (tool) =>
    tool.tools?.flatMap(flatten).map((inner) => ({ ...inner, namespace: tool.name })) ??
    tool.functionDeclarations ?? [tool.function ?? tool];
  const inInput = Array.isArray(input) ? input.flatMap((item) => item.tools ?? []) : [];
  return [...tools, ...inInput].flatMap(flatten);
}

function asText(result) {
  if (typeof result === "string") return result;
  if (Array.isArray(result)) return result.map((part) => part.text ?? JSON.stringify(part)).join("\n");
  return result?.output ?? JSON.stringify(result);
}

async function readBody(request) {
  const unpack = { zstd: zlib.zstdDecompressSync, gzip: zlib.gunzipSync }[request.headers["content-encoding"]];
  const raw = await buffer(request);
  const text = String(unpack ? unpack(raw) : raw);
  try {
    return JSON.parse(text);
  } catch {
    return { text };
  }
}

function send(response, { status = 200, json, events, tail = "" }) {
  response.writeHead(status, { "content-type": events ? "text/event-stream" : "application/json" });
  const frame = (event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
  response.end(events ? events.map(frame).join("") + tail : JSON.stringify(json));
}

/** The model asks for `call` if there is one, and otherwise for `command` in the agent's shell. */
export async function startModel({ port, command, earlierCommands = [], call, vendor, replies = {} }) {
  const model = { requests: [], toolResults: [] };
  const record = ({ method, url, headers }, tools = [], body = {}) =>
    model.requests.push({ method, url, headers, tools: tools.map((tool) => tool.name ?? tool.type), body });

  function answer(request, body) {
    const path = request.url.split("?")[0];
    const tools = offeredTools(body);
    record(request, tools, body);
    const scripted = Object.keys(replies).find((end) => path.endsWith(end));
    if (scripted) return { json: replies[scripted] };
    if (/(\/count_tokens|:countTokens)$/.test(path)) return { json: { input_tokens: 1, totalTokens: 1 } };
    if (path.endsWith("/wham/accounts/check")) return { json: { accounts: [CHATGPT_ACCOUNT] } };
    const dialect = request.method === "POST" && DIALECTS.find((candidate) => candidate.path.test(path));
    if (!dialect) return { status: 404, json: { error: { message: "mock: no such path" } } };
    const results = dialect.toolResults(body);
    if (results.length > 0) model.toolResults = results.map(asText);
    const due = [...earlierCommands, command][results.length];
    const next = due && tools.length > 0 ? (call ?? shellCall(tools, due)) : undefined;
    return dialect.reply({ call: next, body, path, serial: model.requests.length });
  }

  const refuseWith = (status) => (request, socket) => {
    record(request);
    socket.on("error", () => {});
    socket.end(`HTTP/1.1 ${status} No\r\ncontent-length: 0\r\nconnection: close\r\n\r\n`);
  };
  const server = http.createServer(async (request, response) => {
    const body = await readBody(request).catch(() => undefined);
    if (body) send(response, answer(request, body));
    else response.destroy();
  });
  // 426 makes Codex fall back from WebSocket at once.
  server.on("upgrade", refuseWith(426));
  const decrypter = vendor && tls.createServer(vendor, (socket) => server.emit("connection", socket));
  server.on("connect", (request, socket) => {
    if (!vendor?.hosts.some((host) => request.url === `${host}:443`)) return refuseWith(403)(request, socket);
    socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
    decrypter.emit("connection", socket);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return model;
}
