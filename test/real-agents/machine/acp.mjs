import readline from "node:readline";

/** Plays an editor: opens a session with `sessionOptions`, sends one prompt, allows each tool call, then hangs up. */
export function promptOverAcp(child, sessionOptions) {
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const request = (method, params) => send({ id: method, method, params });
  let sessionId;
  const onAnswer = {
    initialize: () => request("session/new", { cwd: process.cwd(), mcpServers: [], ...sessionOptions }),
    "session/new"(result) {
      sessionId = result.sessionId;
      const { availableModes, currentModeId } = result.modes;
      const modeId = availableModes.some(({ id }) => id === "default") ? "default" : currentModeId;
      request("session/set_mode", { sessionId, modeId });
    },
    "session/set_mode": () => request("session/prompt", { sessionId, prompt: [{ type: "text", text: "go" }] }),
    "session/prompt": () => child.stdin.end(),
  };

  // A launcher that refuses closes the pipe; its exit code and message are the report.
  child.stdin.on("error", () => {});
  request("initialize", { protocolVersion: 1, clientCapabilities: {} });
  readline.createInterface({ input: child.stdout }).on("line", (line) => {
    const { id, method, params, result, error } = JSON.parse(line);
    if (method === "session/request_permission") {
      const { optionId } = params.options.find((option) => option.kind === "allow_once");
      send({ id, result: { outcome: { outcome: "selected", optionId } } });
    } else if (error) child.stdin.end();
    else if (!method) onAnswer[id](result);
  });
}
