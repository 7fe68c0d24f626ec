import { parseJson } from "../../base/data";
import { expandPath } from "../../base/host";
import type { AgentContext, NamedPath } from "../context";
import { flagValues } from "../shared/flags";
import { namedByFlag, namedByFlags, namedInSettings, programsIn, splitAtCommas, valuesAt } from "../shared/named-paths";
import { codexFile, ordinaryFiles, parseToml } from "./config";

function inConfig(context: AgentContext, file: string): NamedPath[] {
  const config = parseToml(context.read(file)) ?? {};
  const files = [config.model_instructions_file, config.experimental_compact_prompt_file, config.model_catalog_json];
  const marketplaces = valuesAt(config.marketplaces, ({ source }) => source);
  return [
    ...programsIn(context, [file], [config.mcp_servers, config.hooks], [config.notify]),
    ...namedInSettings(context, [file], "read", [...files, ...marketplaces]),
  ];
}

export function namedPaths(context: AgentContext, hasOwnHome: boolean): NamedPath[] {
  const { host } = context;
  const moved = flagValues(context, "-C", "--cd").slice(-1);
  const inWorkspace = { ...context, host: { ...host, cwd: expandPath(host, moved[0] ?? ".", host.cwd) } };
  const byFlags = [
    ...namedByFlag(context, "--cd", "write", moved),
    ...namedByFlags(inWorkspace, "write", "--add-dir"),
    ...namedByFlag(context, "--image", "read", splitAtCommas(context, "-i", "--image")),
    ...namedByFlags(context, "read", "--output-schema"),
  ];
  if (hasOwnHome) return byFlags;
  const hooks = codexFile(context, "hooks.json");
  return [
    ...byFlags,
    ...ordinaryFiles(context).flatMap((file) => inConfig(context, file)),
    ...programsIn(context, [hooks], parseJson(context.read(hooks))),
  ];
}
