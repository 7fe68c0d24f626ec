// Describes what scripts and programs can depend on, one fact a line, so that a lost fact is a missing line.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import ts from "typescript";
import { STAND_IN_SCANNER } from "./launch-inputs.mjs";
import { AUDIT, CONFIG, storedFile } from "./stored.mjs";
import { withWorkspace } from "./workspace.mjs";

export const INTERFACE_FILE = path.join(import.meta.dirname, "interface.txt");
export const recordedInterface = () => fs.readFileSync(INTERFACE_FILE, "utf8").trimEnd().split("\n");

/** The entries of one section of a help text, each with its wrapped lines joined. */
function helpEntries(help, title) {
  const section = help.split(`\n${title}:\n`)[1]?.split("\n\n")[0] ?? "";
  return section.replace(/\n {3,}/g, " ").match(/\S.*/g) ?? [];
}

async function commandLines(workspace, words = []) {
  const name = ["envgate", ...words].join(" ");
  const help = await workspace.output([...words, "--help"]);
  const lines = [`command ${name}`];
  // The options are grouped under several titles.
  const titles = help.match(/^\S.*(?=:\n +-)/gm);
  for (const entry of titles.flatMap((title) => helpEntries(help, title))) {
    const [usage] = entry.split(/ {2,}/);
    const flags = usage.match(/(?<=^| )--?[\w-]+/g);
    const choices = /\(choices: (.*?)(\)|, default)/.exec(entry)?.[1].match(/[\w-]+/g) ?? [];
    lines.push(...flags.map((flag) => `flag ${name} ${flag}${usage.includes("<") ? " VALUE" : ""}`));
    lines.push(...choices.map((choice) => `flag ${name} ${flags.at(-1)}=${choice}`));
  }
  const commands = helpEntries(help, "Commands").map((entry) => entry.split(" ")[0]);
  for (const command of commands.filter((word) => word !== "help")) {
    lines.push(...(await commandLines(workspace, [...words, command])));
  }
  return lines;
}

function breakAuditLog({ home }) {
  const file = path.join(home, AUDIT, "audit.jsonl");
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace('"launch"', '"edited"'));
}

async function exitCodeLines(workspace) {
  const env = { GH_TOKEN: "made-up-value" };
  const exitOf = async (command, note = "") =>
    `exit envgate ${command}${note}: ${(await workspace.envgate(command.split(" "), { env })).status}`;
  workspace.script("tirith", STAND_IN_SCANNER);
  workspace.script("exit-7", "exit 7");
  workspace.script("claude", "exit 0");
  workspace.write("project/not-executable", "");
  workspace.write("project/bad.toml", "no_such_key = 1\n");
  const lines = [];
  for (const command of [
    ...["--version", "no-such-command", "run true", "run exit-7", "run no-such-program", "run ./not-executable"],
    ...["run --no-such-flag true", "run --profile no-such true", "run --config bad.toml true"],
    ...["explain", "explain --no-such-flag", "explain --config bad.toml"],
    ...["doctor", "doctor --strict", "doctor --ambient", "doctor --strict --profile permissive", "doctor --format no"],
    ...["scan ls", "scan curl", "scan odd", "scan two words", "scan --config bad.toml ls"],
    ...["profile list", "profile show no-such", "profile trust", "audit show", "audit show --last x", "audit verify"],
    ...["setup --level no", "setup --level filter", "setup --level filter --yes", "setup --undo --yes"],
    ...["bash", "zsh", "fish", "powershell", "no-such"].map((shell) => `completion ${shell}`),
  ]) {
    lines.push(await exitOf(command));
  }
  breakAuditLog(workspace);
  return [...lines, await exitOf("audit verify", " (edited log)")];
}

function fieldLines(value, name) {
  if (Array.isArray(value)) return [`${name}: array`, ...value.flatMap((entry) => fieldLines(entry, `${name}[]`))];
  if (value === null) return [`${name}: null`];
  if (typeof value !== "object") return [`${name}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, entry]) => fieldLines(entry, `${name}.${key}`));
}

async function jsonLines(workspace) {
  const env = { GH_TOKEN: "made-up-value", SOURCE: "made-up-source" };
  const lines = [];
  async function add(command, ...args) {
    const { stdout } = await workspace.envgate([...command.split(" "), "--json", ...args], { env });
    const document = JSON.parse(stdout);
    lines.push(`json ${command} version = ${document.version}`, ...fieldLines(document, `json ${command} `));
  }
  workspace.script("tirith", STAND_IN_SCANNER);
  workspace.script("claude", "exit 0");
  workspace.write("project/.env", "DOTENV_TOKEN=made-up-value-2\n");
  const log = workspace.write("build.log", `${env.GH_TOKEN}\n`);
  await add("doctor", "--leaks", log, "--", "claude");
  for (const command of ["ls", "odd", "curl"]) await add("scan", command);
  // This profile always stays to log the exit, whatever Node's version.
  await workspace.output(["run", "--profile", "isolated", "--", "claude"], { env });
  await add("audit show");
  await add("audit verify");
  breakAuditLog(workspace);
  await add("audit verify");

  workspace.write(CONFIG, fs.readFileSync(storedFile("every-key.toml")));
  await add("explain", "--", "claude");
  await add("explain", "--profile", "sandboxed", "--home", "real");
  await add("profile show");
  workspace.write(".config/envgate/projects.d/paper.toml", fs.readFileSync(storedFile("binding.toml")));
  workspace.write("project/envgate.toml", "");
  await add("profile list");
  return lines;
}

/** The fields that only the guard, the network's settings, a grant or a question about one name fills. */
async function guardedJsonLines(workspace) {
  workspace.write(CONFIG, fs.readFileSync(storedFile("25bff21/every-key.toml")));
  workspace.write("project/.env", "DOTENV_TOKEN=made-up-value-2\n");
  const document = await workspace.json(["explain", "--json", "DOTENV_TOKEN", "NOT_SET"], {
    env: { SOURCE: "made-up" },
  });
  return fieldLines(document, "guarded explain ").filter((line) =>
    /\.(sandbox|network|grants|files|ifSet)\b/.test(line),
  );
}

/** A skipped check always has a row, even one that would not apply here. */
async function checkLines(workspace) {
  const groups = ["config", "leak", "bypass", "agent", "scan", "tools", "audit", "roundtrip", "sandbox"];
  const { checks } = await workspace.json(["doctor", "--json", ...groups.flatMap((group) => ["--skip", group])]);
  return checks.map(({ id }) => `check ${id}`);
}

function schemaLines(schema, keys) {
  const children = Object.entries(schema.properties ?? {});
  if (schema.additionalProperties) children.push(["*", schema.additionalProperties]);
  const own = keys.length > 0 ? (schema.enum?.map((value) => `"${value}"`) ?? [schema.type]) : [];
  return [
    ...own.map((accepted) => `config ${keys.join(".")}: ${accepted}`),
    ...children.flatMap(([key, child]) => schemaLines(child, [...keys, key])),
  ];
}

const readJson = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), "utf8"));
const configLines = ({ checkout }) => schemaLines(readJson(checkout, "docs/config.schema.json"), []);

function typeLines(declarations) {
  const program = ts.createProgram([declarations], { noLib: true, types: [] });
  const checker = program.getTypeChecker();
  return checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(declarations)))
    .flatMap((symbol) => {
      const members = checker.getDeclaredTypeOfSymbol(symbol).getProperties();
      return [symbol.name, ...members.map(({ name }) => `${symbol.name}.${name}`)].map(
        (name) => `library type ${name}`,
      );
    });
}

async function libraryLines({ checkout }) {
  const manifest = readJson(checkout, "package.json");
  const lines = Object.keys(manifest.exports).map((entry) => `library entry ${entry}`);
  for (const format of ["import", "require"]) {
    const module = await import(pathToFileURL(path.join(checkout, manifest.exports["."][format])).href);
    const library = format === "require" ? module.default : module;
    const options = { profile: "default", command: ["codex"], agent: "codex", agentKey: "pass", platform: "linux" };
    const result = library.filterEnv({ A: "1", B: "2" }, { ...options, pass: ["A"], drop: ["B"] });
    lines.push(...Object.keys(library).map((name) => `library ${format} ${name}: ${typeof library[name]}`));
    lines.push(...fieldLines(result, `library ${format} filterEnv()`));
  }
  return [...lines, ...typeLines(path.join(checkout, manifest.exports["."].types))];
}

const PARTS = {
  "commands and flags": { lines: commandLines, prefixes: ["command", "flag"] },
  "exit codes": { lines: exitCodeLines, prefixes: ["exit"] },
  "JSON fields": { lines: jsonLines, prefixes: ["json"] },
  "JSON fields under the guard": { lines: guardedJsonLines, prefixes: ["guarded"], needsSandbox: true },
  "doctor checks": { lines: checkLines, prefixes: ["check"] },
  "configuration keys": { lines: configLines, prefixes: ["config"] },
  "library exports": { lines: libraryLines, prefixes: ["library"] },
};

export const PART_NAMES = Object.keys(PARTS);

export const needsSandbox = (name) => PARTS[name].needsSandbox === true;

export const recordedPart = (name) =>
  recordedInterface().filter((line) => PARTS[name].prefixes.includes(line.split(" ")[0]));

export const describePart = async (checkout, name) =>
  [...new Set(await withWorkspace(checkout, PARTS[name].lines))].sort();
