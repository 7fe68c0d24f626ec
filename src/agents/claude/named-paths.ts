import { asList, parseJson, type Table, valueAt } from "../../base/data";
import { ancestors, expandPath, isWithin } from "../../base/host";
import type { AgentContext, NamedPath } from "../context";
import { listValues } from "../shared/flags";
import { importsIn, namedByFlags, namedInSettings, programsIn, valuesAt } from "../shared/named-paths";
import { claudeFile, flagSettings, isInlineJson, statePath, userState } from "./config";

const FILE_FLAGS = [
  "--settings",
  "--mcp-config...",
  "--plugin-dir",
  "--system-prompt-file",
  "--append-system-prompt-file",
];
const HELPERS = ["apiKeyHelper", "otelHeadersHelper"];

function inSettings(context: AgentContext, files: string[], settings: Table = {}): NamedPath[] {
  const marketplaces = valuesAt(settings.extraKnownMarketplaces, (it) => valueAt(it, "source", "path"));
  const folders = [...marketplaces, ...asList(valueAt(settings, "permissions", "additionalDirectories"))];
  return [
    ...programsIn(
      context,
      files,
      settings,
      HELPERS.map((key) => settings[key]),
    ),
    ...namedInSettings(context, files, "read", folders),
  ];
}

function inFlags(context: AgentContext): NamedPath[] {
  const given = [...listValues(context, "--settings", false), ...listValues(context, "--mcp-config", true)];
  return given.flatMap((value) => {
    const files = isInlineJson(value) ? [] : [expandPath(context.host, value, context.host.cwd)];
    return inSettings(context, files, flagSettings(context, value));
  });
}

export function namedPaths(context: AgentContext, hasOwnHome: boolean): NamedPath[] {
  const byFlags = [
    ...namedByFlags(context, "write", "--add-dir..."),
    ...namedByFlags(context, "read", ...FILE_FLAGS),
    ...inFlags(context),
  ];
  if (hasOwnHome) return byFlags;
  const settings = claudeFile(context, "settings.json");
  const marketplaces = claudeFile(context, "plugins", "known_marketplaces.json");
  const localOnes = valuesAt(parseJson(context.read(marketplaces)), (it) => valueAt(it, "source", "path"));
  const state = userState(context);
  const forProject = ancestors(context.host, context.host.cwd).map((it) =>
    valueAt(state, "projects", it, "mcpServers"),
  );
  // A guarded agent writes its memory to the real folder.
  const isUsersOwn = (file: string): boolean => !isWithin(context.host, claudeFile(context, "projects"), file);
  return [
    ...byFlags,
    ...inSettings(context, [settings], parseJson(context.read(settings))),
    ...programsIn(context, [statePath(context)], [state.mcpServers, forProject]),
    ...namedInSettings(context, [marketplaces], "read", localOnes),
    ...importsIn(context, claudeFile(context, "CLAUDE.md"), isUsersOwn),
  ];
}
