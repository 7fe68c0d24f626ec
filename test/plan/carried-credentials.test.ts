import { expect, it } from "vitest";
import { jsonFile } from "../../src/agents/shared/setup";
import { fake } from "../support/world";
import { planFor } from "./support";

const token = fake();
const json = JSON.stringify;
const curl = `curl -H "Authorization: Bearer ${token}"`;

function launch(agent, userFiles, homeFiles = {}) {
  const files = { ...homeFiles };
  for (const [name, text] of Object.entries(userFiles)) files[`/home/dev/${name}`] = text;
  const list = (folder) =>
    Object.keys(files).flatMap((path) => (path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : []));
  const settings = { agent_key: "pass", home: "persistent" };
  const plan = planFor({ profile: "isolated", command: [agent], settings, files, list });
  const written = Object.fromEntries(plan.files.map(({ path }) => [path, plan.file(path, files[path])]));
  return { ...plan, written, text: Object.values(written).join("\n") };
}

it.each([`https://gw.test/${token}/v1`, `https://gw.test/v1?k=${token}`, `https://gw.test/bot1:${token}/v1`])(
  "keeps the host of a base URL and not its token (%#)",
  (url) => {
    for (const { text, warnings } of [
      launch("claude", { ".claude/settings.json": json({ env: { ANTHROPIC_BASE_URL: url } }) }),
      launch("codex", { ".codex/config.toml": `model_provider = "c"\nmodel_providers.c.base_url = "${url}"` }),
      launch("aider", { ".aider.conf.yml": `openai-api-base: ${url}` }),
    ]) {
      expect(text).toMatch(/https:\/\/gw\.test\/.*withheld-by-envgate/);
      expect(warnings.join()).toContain("a credential in");
      expect(text + warnings).not.toContain(token);
    }
  },
);

it.each([
  ["claude", ".claude/settings.json", json({ permissions: { ask: [`Bash(${curl}:*)`, "Bash(shred:*)"] } })],
  ["opencode", ".config/opencode/opencode.json", json({ permission: { bash: { [curl]: "deny", shred: "deny" } } })],
  ["codex", ".codex/rules/a.rules", `prefix_rule(["shred", "Authorization: Bearer ${token}"], "prompt")`],
  [
    "gemini",
    ".gemini/policies/a.toml",
    `rule = [{ decision = "deny", commandPrefix = '${curl}' }, { decision = "deny", commandPrefix = "shred" }]`,
  ],
])("warns of a rule of %s that holds a credential", (agent, file, content) => {
  const { text, warnings } = launch(agent, { [file]: content });
  expect(text).toContain("shred");
  expect(warnings.join()).toContain("a credential");
  expect(text + warnings).not.toContain(token);
});

it("keeps rules and models that only speak of secrets or look random", () => {
  const deny = [
    "Bash(aws secretsmanager get-secret-value:*)",
    "Bash(gh auth token:*)",
    "Bash(* --password *)",
    "Bash(docker login --password:*)",
    "Bash(export API_KEY=*)",
    "Bash(curl https://example.test/install.sh:*)",
    "Read(./secrets/**)",
    "mcp__claude_ai_Gmail__sendMessageV2",
  ];
  const settings = { model: "Qwen/Qwen3-Coder-480B-A35B-Instruct", permissions: { deny } };
  const { written, env } = launch("claude", { ".claude/settings.json": json(settings) });
  expect(JSON.parse(written[`${env.CLAUDE_CONFIG_DIR}/settings.json`])).toEqual(settings);
});

it.each([
  ["cursor-agent", ".cursor/cli-config.json", (it) => json({ model: it, permissions: { deny: [it] } })],
  ["hermes", ".hermes/config.yaml", (it) => `model: ${it}\napprovals: { deny: [${it}] }`],
])("has a persistent home of %s follow the user's changes", (agent, file, settings) => {
  const first = launch(agent, { [file]: settings("earlier") });
  expect(first.text).toContain("earlier");
  const second = launch(agent, { [file]: settings("newer") }, first.written);
  expect(second.text).toContain("newer");
  expect(second.text).not.toContain("earlier");
  expect(launch(agent, {}, second.written).text).not.toContain("newer");
});

it("warns when a persistent home's settings cannot take the restrictions", () => {
  const path = "/state/profiles/v1/isolated/home/.claude/settings.json";
  const { written, warnings } = launch("claude", { ".claude/settings.json": json({ model: "m" }) }, { [path]: "{" });
  expect([written[path], warnings.join()]).toEqual([undefined, expect.stringContaining(`cannot parse ${path}`)]);
});

it.each(['{"mine": 1', "[1]", "text"])("refuses to overwrite the JSON file %s", (text) => {
  expect(() => jsonFile("/a.json", { added: true }).content(text)).toThrow("/a.json is not a valid JSON object");
});

it("keeps the comments of a JSON file", () => {
  const text = jsonFile("/a.json", { a: { added: true } }).content('{\n  // mine\n  "a": { "own": 1 }\n}');
  expect(text).toMatch(/\/\/ mine.*"own": 1.*"added": true/s);
});
