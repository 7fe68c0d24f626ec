// Each agent is run with and without the broker, and must ask the same of its vendor.
import { describe, expect } from "vitest";
import { itWith } from "../support/extras";
import { type DriveOptions, driveAgent, expectWorked } from "./support/drive";
import { MACHINE_NEEDS, OWN_KEY } from "./support/machine";
import { CODEX_CONFIG } from "./support/recipes";
import { mockVendor } from "./support/vendor";

const it = itWith(...MACHINE_NEEDS, "openssl");

/** They choose the account, the version of the API and its features. */
const HEADERS_THAT_MATTER =
  /^(authorization|(x-(goog-)?)?api-key|anthropic-(version|beta)|openai-.*|originator|x-codex-beta-features|x-dashscope-cachecontrol|x-goog-user-project|x-gateway)$/;

/** The request in which the model is first offered tools. */
function firstTurn({ requests }) {
  const { url, headers, tools, body } = requests.find((request) => request.tools.length > 0);
  return {
    host: headers.host,
    path: url,
    model: body.model,
    tools: tools.toSorted(),
    // Codex offers web search inside another tool's description.
    hasWebSearch: /web__run|web\.run/.test(JSON.stringify(body)),
    headers: Object.fromEntries(Object.entries(headers).filter(([name]) => HEADERS_THAT_MATTER.test(name))),
  };
}

const claudeSettings = {
  "home/.claude/settings.json": JSON.stringify({ env: { ANTHROPIC_MODEL: "claude-sonnet-4-5" } }),
};
const CODEX_AT_OPENAI = CODEX_CONFIG.replace(/^model_provider.*\n/gm, "");

const CASES: [agent: string, where: string, host: string, DriveOptions][] = [
  ["claude", "its vendor", "api.anthropic.com", { env: { ANTHROPIC_BASE_URL: undefined } }],
  [
    "claude",
    "a gateway",
    "127.0.0.1:8199",
    { env: { ANTHROPIC_CUSTOM_HEADERS: "X-Gateway: a" }, files: claudeSettings },
  ],
  ["claude-acp", "a gateway", "127.0.0.1:8199", { files: claudeSettings }],
  [
    "codex",
    "its vendor",
    "api.openai.com",
    {
      env: {
        CODEX_API_KEY: OWN_KEY,
        OPENAI_BASE_URL: "https://for-another-tool.invalid/v1",
        OPENAI_ORGANIZATION: "org",
        OPENAI_PROJECT: "project",
      },
      files: { "home/.codex/config.toml": CODEX_AT_OPENAI },
    },
  ],
  ["codex", "a gateway", "127.0.0.1:8199", {}],
  ["gemini", "its vendor", "generativelanguage.googleapis.com", { env: { GOOGLE_GEMINI_BASE_URL: undefined } }],
  ["opencode", "its vendor", "api.anthropic.com", { env: { ANTHROPIC_BASE_URL: undefined } }],
  ["qwen", "OpenAI", "api.openai.com", { env: { OPENAI_BASE_URL: "https://api.openai.com/v1" } }],
  ["copilot", "OpenAI", "api.openai.com", { env: { COPILOT_PROVIDER_BASE_URL: "https://api.openai.com/v1" } }],
];

describe.each(CASES)("%s at %s", (agent, _, host, own) => {
  it("sends the same request through the broker", async () => {
    const { vendor, env, files } = mockVendor();
    const options = { vendor, env: { ...env, ...own.env }, files: { ...files, ...own.files } };
    const direct = await driveAgent(agent, { ...options, envgate: false });
    const brokered = await driveAgent(agent, { ...options, flags: ["--agent-key", "broker"] });
    expectWorked(direct);
    expectWorked(brokered);
    expect(brokered.leaked).toEqual([]);
    const [expected, actual] = [firstTurn(direct), firstTurn(brokered)];
    expect(expected.host).toBe(host);

    if (agent === "claude" && host === "api.anthropic.com") {
      // The one difference that stays: Claude asks for some beta features only at the vendor's own address.
      const [all, fewer] = [expected, actual].map(({ headers }) => headers["anthropic-beta"].split(","));
      expect(all).toEqual(expect.arrayContaining(fewer));
      expected.headers["anthropic-beta"] = fewer.join();
    }
    expect(actual).toEqual(expected);
  }, 240_000);
});
