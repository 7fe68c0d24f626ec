import { valueAt } from "../../base/data";
import type { Hook, HookDialect } from "../agent";
import { hooksOffWith } from "../shared/hook-format";

/** OpenCode's hooks are plugins. This one asks the same command as other agents do, and throws to block. */
export const pluginSource = ({
  command,
  timeoutSeconds,
  failsClosed,
}: Hook): string => `import { execFile } from "node:child_process";
const warnings = new Map();
const ask = (call) => new Promise((resolve, reject) => {
  const done = (error, stdout) => (error ? reject(error) : resolve(stdout));
  execFile("/bin/sh", ["-c", ${JSON.stringify(command)}], { timeout: ${timeoutSeconds * 1000} }, done)
    .stdin.on("error", () => {}).end(JSON.stringify(call));
});
export const Envgate = async () => ({
  async "tool.execute.before"({ tool, callID }, { args }) {
    if (tool !== "bash") return;
    const failed = () => (${failsClosed} ? { block: "envgate's hook failed, so the command did not run." } : {});
    const { block, warn } = await ask({ tool, args }).then((text) => JSON.parse(text || "{}")).catch(failed);
    if (block) throw new Error(block);
    if (warn) warnings.set(callID, warn);
  },
  async "tool.execute.after"({ callID }, result) {
    if (warnings.has(callID)) result.output += "\\n" + warnings.get(callID);
    warnings.delete(callID);
  },
});
`;

export const opencodeDialect: HookDialect = {
  commandIn: ({ tool, args }) =>
    typeof tool === "string" && tool !== "bash" ? undefined : (valueAt(args, "command") ?? null),
  block: (block) => ({ block }),
  warn: (warn) => ({ warn }),
  obstacle: hooksOffWith("--pure", "OPENCODE_PURE"),
  unscanned: "a server that it attaches to",
};
