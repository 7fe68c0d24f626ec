import fs from "node:fs";
import path from "node:path";
import ts from "typescript";
import { expect, it } from "vitest";
import { AGENT_IDS, AGENTS } from "../../src/agents";

const SOURCE = path.resolve(import.meta.dirname, "../../src");

/** The other side of `===`, the subject of a `switch`, or the argument of `[...].includes`. */
function comparedWith(literal) {
  const { parent } = literal;
  if (ts.isCaseClause(parent)) return parent.parent.parent.expression;
  if (ts.isArrayLiteralExpression(parent) && parent.parent.name?.text === "includes")
    return parent.parent.parent.arguments[0];
  if (!ts.isBinaryExpression(parent) || !/^[=!]==?$/.test(parent.operatorToken.getText())) return undefined;
  return parent.left === literal ? parent.right : parent.left;
}

const importsOneAgent = (node) =>
  ts.isImportDeclaration(node) && AGENT_IDS.includes(/\/agents\/([^/]+)/.exec(node.moduleSpecifier.text)?.[1]);

function singlesOutAgent(node) {
  if (!ts.isStringLiteralLike(node) || !AGENT_IDS.includes(node.text)) return false;
  if (ts.isCallExpression(node.parent)) return node.parent.expression.getText() === "agentById";
  const other = comparedWith(node)?.getText();
  // Gemini is also the name of an API, which several agents use.
  return other !== undefined && !/\bapi$/.test(other);
}

/** The lines that treat one agent differently from the rest. */
function linesAboutOneAgent(text) {
  const file = ts.createSourceFile("file.ts", text, ts.ScriptTarget.Latest, true);
  const lines = [];
  function visit(node) {
    if (importsOneAgent(node) || singlesOutAgent(node))
      lines.push(file.getLineAndCharacterOfPosition(node.getStart()).line + 1);
    ts.forEachChild(node, visit);
  }
  visit(file);
  return lines;
}

it("tells code that singles out an agent from code that only has its name", () => {
  const code = [
    'agent.id === "gemini";',
    '"codex" !== id;',
    'switch (agent.variantOf) { case "claude": }',
    '["qwen", "other"].includes(agent.id);',
    'agentById("amp");',
    'import { claudeFile } from "../agents/claude/config";',
    'route.api === "gemini";',
    'const example = ["claude", "short for envgate run"];',
  ];
  expect(linesAboutOneAgent(code.join("\n"))).toEqual([1, 2, 3, 4, 5, 6]);
});

it("finds no code outside agents/ that singles out an agent", () => {
  const found = fs
    .readdirSync(SOURCE, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".ts") && !name.startsWith(`agents${path.sep}`))
    .flatMap((name) =>
      linesAboutOneAgent(fs.readFileSync(path.join(SOURCE, name), "utf8")).map((line) => `${name}:${line}`),
    );
  expect(found, "Give Agent a member for this, and set it in the agent's own file").toEqual([]);
});

it.each(AGENTS.filter((agent) => !agent.variantOf))("keeps the folders of $id private", ({ places, homes = {} }) => {
  const usual = (folder) => folder.replace("$CONFIG", "~/.config").replace("$DATA", "~/.local/share");
  const privatePaths = places
    .filter(([kind]) => kind === "private")
    .flatMap(([, folder, names]) => names.split(/\s+/).map((name) => `${usual(folder)}/${name}`));
  expect(privatePaths).not.toEqual([]);
  for (const home of Object.values(homes).filter(Boolean)) expect(privatePaths).toContain(`~/${home}`);
});
