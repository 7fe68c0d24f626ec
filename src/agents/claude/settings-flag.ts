import { merged } from "../../base/data";
import type { AgentContext, AgentSetup, Integrations } from "../agent";
import { afterLastFlag, flagValues } from "../shared/flags";
import { jsonFile } from "../shared/setup";
import { joinPath } from "../shared/user-files";
import { maskPins } from "./broker";
import { givenSettings } from "./config";
import { hookSettings } from "./hook";
import { firstFlagAt } from "./subcommands";

/** A later `--settings` replaces an earlier one, so the user's own is merged into envgate's, which goes last. */
export function settingsFlag(context: AgentContext, { hook, keys, launchFilesDir }: Integrations): AgentSetup {
  const pins = maskPins(context, keys);
  if (!hook && !pins) return {};
  const given = flagValues(context, "--settings").at(-1);
  const own = givenSettings(context) ?? {};
  const settings = merged(merged(own, hook ? hookSettings(context, hook, own) : {}), pins ?? {});
  const argsAt = given === undefined ? firstFlagAt(context) : afterLastFlag(context, "--settings");
  if (given === undefined && !pins) return { args: ["--settings", JSON.stringify(settings)], argsAt };
  // The user's settings may hold a secret, and the broker's address is private. Neither may become an argument.
  const path = joinPath(context, launchFilesDir, "settings.json");
  return { args: ["--settings", path], argsAt, files: [jsonFile(path, settings)] };
}
