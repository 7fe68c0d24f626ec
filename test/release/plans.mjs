// Describes a launch as lines of text that are the same on every Linux machine.
import path from "node:path";
import { COMMANDS, environmentOf, prepareWorkspace, SECRETS } from "./plan-inputs.mjs";
import { SYSTEM_PATH, withWorkspace } from "./workspace.mjs";

const GATED_TOOL = `[profiles.isolated.tools.tracker]
command = ["tracker-mcp"]
allow = ["search_*"]
secrets = { TRACKER_TOKEN = { env = "TRACKER_TOKEN" } }
`;

const PROFILES = ["shell", "permissive", "default", "delegated", "isolated", "sandboxed"];

/** Each scenario has one record, which covers every command. */
export const SCENARIOS = {
  ...Object.fromEntries(PROFILES.map((profile) => [profile, { flags: ["--profile", profile] }])),
  "default-scan": { flags: ["--scan"] },
  "isolated-persistent-scan-tool": {
    flags: ["--profile", "isolated", "--home", "persistent", "--scan"],
    config: GATED_TOOL,
  },
};

export const planFile = (scenario) => path.join(import.meta.dirname, "plans", `${scenario}.txt`);

const ACP_REQUEST = { jsonrpc: "2.0", id: 1, method: "session/new", params: { cwd: ".", mcpServers: [] } };

function normalise(text, { checkout, root, home }) {
  const replacements = [
    ...Object.entries(SECRETS).map(([name, value]) => [value, `<${name}>`]),
    [SYSTEM_PATH, "<system-path>"],
    [process.execPath, "<node>"],
    [`${checkout}/dist`, "<dist>"],
    [home, "~"],
    [/~\/\.cache\/envgate\/launches\/[\w.-]+/g, "<launch>"],
    [root, "<root>"],
    [/127\.0\.0\.1:\d+/g, "127.0.0.1:<port>"],
    [/(?<![0-9a-f])[0-9a-f]{16,}/g, "<hex>"],
  ];
  return replacements.reduce((result, [from, to]) => result.replaceAll(from, to), text);
}

const describeRule = ({ action, rule, reason, source }) => `${action} by ${rule} (${reason}; ${source})`;

function describeVariable(variable) {
  const fate = variable.withheld ? `withheld, ${describeRule(variable)}` : describeRule(variable);
  const beaten = variable.beat.map((rule) => `beat ${describeRule(rule)}`);
  return [`variable ${variable.name}: ${fate}`, `${variable.class} (${variable.classReason})`, ...beaten].join(" | ");
}

/** The system's folders and envgate's own installation differ by machine, so only the workspace's paths are kept. */
const sandboxLines = (sandbox, root) =>
  Object.entries(sandbox ?? {}).flatMap(([access, paths]) =>
    paths.filter((file) => file.startsWith(root)).map((file) => `sandbox ${access}: ${file}`),
  );

function explainLines(explanation, { root }) {
  const { variables, protections, sandbox, warnings, refusals, ...rest } = explanation;
  return [
    ...Object.entries(rest).map(([field, value]) => `field ${field}: ${JSON.stringify(value)}`),
    ...variables.map(describeVariable),
    `protections: ${protections.map(({ id }) => id).join(" ")}`,
    ...protections.map(({ id, strength, reason }) => `protection ${id}: ${strength} (${reason})`),
    ...sandboxLines(sandbox, root),
    ...warnings.map((warning) => `warning: ${warning}`),
    ...refusals.map(({ message, remedy }) => `refusal: ${message} ${remedy}`),
  ].map((line) => `explain ${line}`);
}

/** JSON that envgate writes is put on one line without its indentation; other text has its line ends escaped. */
const oneLine = (text) => (text.startsWith("{") ? text.replace(/\n\s*/g, " ").trim() : text.replaceAll("\n", "\\n"));

function childLines({ args, env, input, files }) {
  return [
    ...args.map((arg, index) => `arg ${String(index + 1).padStart(2, "0")}: ${oneLine(arg)}`),
    ...Object.entries(env).map(([name, value]) => `env ${name}=${oneLine(value)}`),
    ...Object.entries(files).map(([file, content]) => `file ${file}: ${oneLine(content)}`),
    `input: ${oneLine(input)}`,
  ];
}

function runLines({ status, stdout, stderr }) {
  const notices = stderr.split("\n").filter(Boolean);
  return [
    `exit: ${status}`,
    ...notices.map((notice) => `stderr: ${notice}`),
    ...(stdout ? childLines(JSON.parse(stdout)) : []),
  ].map((line) => `run ${line}`);
}

async function describeLaunch(workspace, { flags, config }, command) {
  prepareWorkspace(workspace, command);
  if (config) workspace.write(".config/envgate/config.toml", config);
  const options = { env: environmentOf(workspace), input: `${JSON.stringify(ACP_REQUEST)}\n` };
  const explanation = await workspace.json(["explain", "--json", ...flags, "--", command], options);
  const result = await workspace.envgate(["run", ...flags, "--", command, "own-argument"], options);
  const lines = [...explainLines(explanation, workspace), ...runLines(result)];
  return lines.map((line) => normalise(line, workspace).trimEnd());
}

function headingFor(ids) {
  const others = Object.keys(COMMANDS).filter((id) => !ids.includes(id));
  if (others.length === 0) return "## all";
  return others.length < ids.length ? `## all but ${others.join(", ")}` : `## only ${ids.join(", ")}`;
}

/** Writes each line once, under a heading that names the commands that have it. */
function groupLines(linesById) {
  const sections = new Map();
  for (const line of [...new Set(Object.values(linesById).flat())].sort()) {
    const heading = headingFor(Object.keys(COMMANDS).filter((id) => linesById[id].includes(line)));
    sections.set(heading, [...(sections.get(heading) ?? []), line]);
  }
  return [...sections.keys()]
    .sort()
    .map((heading) => `${heading}\n${sections.get(heading).join("\n")}\n`)
    .join("\n");
}

/** The text of a scenario's record, as that checkout plans it. */
export async function describeScenario(checkout, scenario) {
  const linesById = {};
  const pending = Object.entries(COMMANDS).values();
  async function work() {
    for (const [id, command] of pending) {
      linesById[id] = await withWorkspace(checkout, (it) => describeLaunch(it, SCENARIOS[scenario], command));
    }
  }
  await Promise.all([work(), work()]);
  return groupLines(linesById);
}
