import { asList, asTable, asText, isTable, merged, type Table, valueAt } from "../../base/data";
import { pathsOf } from "../../base/host";
import type { Agent, AgentContext, AgentSetup, Hook, Integrations } from "../agent";
import { type BriefRecipe, withBrief } from "../brief";
import { combineSetups, jsonFile } from "../shared/setup";
import { isEmpty, layered } from "../shared/tables";
import { joinPath, variable } from "../shared/user-files";
import { maskRecipe } from "./broker";
import { carriedSettings } from "./carried";
import { flagSettings } from "./config";
import { claudeDialect, claudeHookEntry, hookPins } from "./hook";
import { claude, setUpClaude, withLaunchSettings } from "./index";
import { inspection, maskHooks } from "./inspection";

const PLUGIN_FOLDERS = "CLAUDE_CODE_PLUGIN_DIRS";

/** What a session's own settings must gain: the hook's and the mask's pins, and the user's restrictions, since it may read no file. */
function sessionSettings(
  context: AgentContext,
  integrations: Integrations,
  given: unknown,
  cwd: string,
): Table | undefined {
  const carried = integrations.home ? carriedSettings(context, integrations).settings : {};
  const forHook = integrations.hook ? { ...hookPins(context), enabledPlugins: { "envgate@inline": true } } : {};
  const inSession = { ...context, host: { ...context.host, cwd } };
  if (isEmpty({ ...carried, ...withLaunchSettings(inSession, integrations, forHook) })) return undefined;
  // A client gives its settings as a table or as a file's path, which must be read to be added to.
  const own = typeof given === "string" ? flagSettings(inSession, given) : asTable(given);
  return own && withLaunchSettings(inSession, integrations, merged(layered(carried, own), forHook));
}

function rewriteSession(context: AgentContext, { method, params }: Table, integrations: Integrations): boolean {
  const { home, servers } = integrations;
  if (!/^session\/(new|load|resume|fork)$/.test(String(method)) || !isTable(params)) return false;
  const given = asTable(valueAt(params, "_meta", "claudeCode", "options"));
  const settings = sessionSettings(context, integrations, given.settings, asText(params.cwd) ?? context.host.cwd);
  const options = {
    // Keeps the project's settings, hooks and MCP servers out, unless the client chose otherwise.
    ...(home && given.settingSources === undefined && { settingSources: [] }),
    ...(settings && { settings }),
  };
  const hasOptions = Object.keys(options).length > 0;
  if (hasOptions) params._meta = merged(params._meta, { claudeCode: { options } });
  const gated = servers.map(({ name, command, args }) => ({ name, command, args, env: [] }));
  if (gated.length > 0) params.mcpServers = [...asList(params.mcpServers), ...gated];
  return hasOptions || gated.length > 0;
}

/** The adapter takes no flags, and a session may read no settings file. A plugin is loaded all the same. */
function hookPlugin(context: AgentContext, hook: Hook, { launchFilesDir, childGets }: Integrations): AgentSetup {
  const folder = joinPath(context, launchFilesDir, "plugin");
  const others = childGets(PLUGIN_FOLDERS) ? [variable(context, PLUGIN_FOLDERS)] : [];
  return {
    env: { [PLUGIN_FOLDERS]: [...others, folder].join(pathsOf(context.host).delimiter) },
    files: [
      jsonFile(joinPath(context, folder, ".claude-plugin", "plugin.json"), { name: "envgate" }),
      jsonFile(joinPath(context, folder, "hooks", "hooks.json"), { hooks: { PreToolUse: [claudeHookEntry(hook)] } }),
    ],
  };
}

/** Claude's SDK takes a whole prompt, its parts, or a preset with text to append. */
function extended(prompt: unknown, text: string): unknown {
  if (typeof prompt === "string" && prompt !== "") return withBrief(prompt, text);
  if (Array.isArray(prompt)) return [...prompt, text];
  return { ...asTable(prompt), append: withBrief(valueAt(prompt, "append"), text) };
}

/** A client can give its prompt in three places. The adapter uses one of them, so each gets the brief. */
function addToSession({ method, params }: Table, text: string): boolean {
  if (!/^session\/(new|load|resume|fork)$/.test(String(method)) || !isTable(params)) return false;
  const meta = asTable(params._meta);
  // The protocol's own field beats the one in _meta, which is all that older adapters read.
  if (params.systemPrompt || !meta.systemPrompt) {
    const own = asTable(params.systemPrompt);
    params.systemPrompt = { mode: "append", ...own, content: [...asList(own.content), { type: "text", text }] };
  }
  params._meta = { ...meta, systemPrompt: extended(meta.systemPrompt, text) };
  const options = valueAt(meta, "claudeCode", "options");
  if (isTable(options) && options.systemPrompt) options.systemPrompt = extended(options.systemPrompt, text);
  return true;
}

const claudeAcpBrief: BriefRecipe = {
  through: "each session's systemPrompt",
  setUp: (_context, { text }) => ({ rewrite: (message) => addToSession(message, text) }),
};

export const claudeAcp: Agent = {
  ...claude,
  id: "claude-acp",
  variantOf: "claude",
  installedAs: undefined,
  programInHome: undefined,
  maintenance: undefined,
  places: undefined,
  commands: ["claude-agent-acp", "claude-code-acp"],
  packages: [
    "@agentclientprotocol/claude-agent-acp",
    "@zed-industries/claude-agent-acp",
    "@zed-industries/claude-code-acp",
  ],
  hook: { ...claudeDialect, needsFlags: false },
  // Its settings go in each session's request, and need no flag.
  // It asks about no key, as with `-p`.
  maskRecipe: (context, launch) => maskRecipe({ ...context, args: ["-p"] }, { ...launch, takesFlags: true }),
  maskHooks: (context, launch) => ({ ...maskHooks(context, { ...launch, takesFlags: true }), startsSession: false }),
  inspection: (context, launch) => inspection(context, { ...launch, takesFlags: true }),
  mcp: { through: "protocol" },
  brief: claudeAcpBrief,
  takesOverScreen: undefined,
  setUp: (context, integrations) =>
    combineSetups(
      setUpClaude(context, integrations, !integrations.home),
      integrations.hook && hookPlugin(context, integrations.hook, integrations),
      {
        rewrite:
          integrations.home ||
          integrations.hook ||
          integrations.maskHooks ||
          integrations.inspection ||
          integrations.keys[0]?.isMasked ||
          integrations.servers.length > 0
            ? (message) => rewriteSession(context, message, integrations)
            : undefined,
      },
    ),
};
