// The user's restrictions and choice of model, for a separate home. Nothing here widens, signs in or starts a program.

import { asList, asTable, asText, type Table, tryJson, valueAt } from "../../base/data";
import { expandPath } from "../../base/host";
import type { AgentContext, AgentSetup, Integrations } from "../agent";
import { carriedFile, plainSettings } from "../shared/carry-settings";
import { JSON_FORMAT } from "../shared/settings-formats";
import { combineSetups } from "../shared/setup";
import { accepted, layered, oneOf, picked, pruned } from "../shared/tables";
import { joinPath } from "../shared/user-files";
import { CLOUD_SWITCHES, claudeFile, userSettings } from "./config";
import { modelVariablesIn } from "./model";

const CHOICES = [
  "model",
  "fallbackModel",
  "availableModels",
  "modelOverrides",
  "effortLevel",
  "alwaysThinkingEnabled",
  "deniedMcpServers",
  "disabledMcpjsonServers",
];

const SWITCHED_OFF = ["disableAllHooks", "disableAgentView", "disableAutoMode", "disableSkillShellExecution"];

const PLAIN_VARIABLES = [
  ...CLOUD_SWITCHES,
  "AWS_REGION",
  "CLOUD_ML_REGION",
  "ANTHROPIC_VERTEX_PROJECT_ID",
  "ANTHROPIC_FOUNDRY_RESOURCE",
  "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
  "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS",
  "DISABLE_AUTOUPDATER",
  "DISABLE_ERROR_REPORTING",
  "DISABLE_TELEMETRY",
];

/** In a file rule `~/` is the home and `/` the settings' folder. Both move, so the real place is named as well. */
function withRealPlace(context: AgentContext, rule: unknown): unknown[] {
  const [, tool, start, rest] =
    /^(Read|Edit|Write|Glob|Grep|NotebookEdit)\((~?\/)(?!\/)(.*)\)$/s.exec(String(rule)) ?? [];
  if (!tool) return [rule];
  const folder = start === "~/" ? context.host.home : claudeFile(context, "");
  const posixFolder = folder.replace(/^([A-Z]):/i, (_, drive) => `/${drive.toLowerCase()}`).replaceAll("\\", "/");
  return [rule, `${tool}(/${posixFolder}/${rest})`];
}

const unlessEmpty = (list: unknown[]): unknown[] | undefined => (list.length > 0 ? list : undefined);

function permissionsIn(context: AgentContext, { permissions }: Table): Table {
  const rules = (key: string) =>
    unlessEmpty(asList(valueAt(permissions, key)).flatMap((it) => withRealPlace(context, it)));
  return {
    deny: rules("deny"),
    ask: rules("ask"),
    ...accepted(permissions, {
      defaultMode: oneOf("default", "manual", "plan", "dontAsk"),
      disableBypassPermissionsMode: oneOf("disable"),
      disableAutoMode: oneOf("disable"),
    }),
  };
}

function sandboxIn(context: AgentContext, { sandbox }: Table): Table | undefined {
  if (valueAt(sandbox, "enabled") !== true) return undefined;
  const real = (path: unknown): string => expandPath(context.host, String(path), claudeFile(context, ""));
  const paths = (key: string) => unlessEmpty(asList(valueAt(sandbox, "filesystem", key)).map(real));
  return {
    enabled: true,
    // Left out, it would let commands run without a question.
    autoAllowBashIfSandboxed: false,
    ...accepted(sandbox, { failIfUnavailable: oneOf(true), allowUnsandboxedCommands: oneOf(false) }),
    filesystem: { denyRead: paths("denyRead"), denyWrite: paths("denyWrite") },
    network: picked(valueAt(sandbox, "network"), ["deniedDomains"]),
  };
}

function carriedFrom(context: AgentContext, settings: Table, { keys, isConfined }: Integrations): Table {
  const env = asTable(settings.env);
  return {
    ...picked(settings, CHOICES),
    ...accepted(settings, Object.fromEntries(SWITCHED_OFF.map((key) => [key, oneOf(true, "disable")]))),
    permissions: permissionsIn(context, settings),
    sandbox: isConfined ? undefined : sandboxIn(context, settings),
    env: {
      ...picked(env, PLAIN_VARIABLES),
      ...modelVariablesIn(settings),
      // Without it, a gateway's key would go to the vendor.
      ANTHROPIC_BASE_URL: keys.length > 0 ? undefined : asText(env.ANTHROPIC_BASE_URL),
    },
  };
}

/** From the user's settings, and from the organisation's as Claude last saved them. */
export function carriedSettings(context: AgentContext, integrations: Integrations): ReturnType<typeof plainSettings> {
  const managed = tryJson(context.read(claudeFile(context, "remote-settings.json")));
  const carried = (settings: Table = {}): Table => pruned(carriedFrom(context, settings, integrations));
  return plainSettings(layered(carried(userSettings(context)), carried(managed)));
}

function leftBehind(context: AgentContext, { isConfined }: Integrations): string[] {
  const settings = userSettings(context);
  if (!settings) return ["your Claude settings.json is not valid JSON, so none of its restrictions apply here."];
  const hasHooks = asList(valueAt(settings, "hooks", "PreToolUse")).length > 0;
  const hasSandbox = isConfined && valueAt(settings, "sandbox", "enabled") === true;
  return [
    ...(hasHooks ? ["your Claude PreToolUse hooks do not run in a separate home."] : []),
    ...(hasSandbox ? ["Claude's own sandbox and its rules are off inside envgate's."] : []),
  ];
}

export function carriedSetup(context: AgentContext, home: string, integrations: Integrations): AgentSetup {
  const to = joinPath(context, home, ".claude", "settings.json");
  const { settings, warnings } = carriedSettings(context, integrations);
  return combineSetups(carriedFile(context, { to, format: JSON_FORMAT }, settings), {
    warnings: [...warnings, ...leftBehind(context, integrations)],
  });
}
