import { Chalk, supportsColor } from "chalk";
import { startupVariables } from "../system/host";

export const style = new Chalk({ level: supportsColor && !startupVariables().env.get("NO_COLOR") ? 1 : 0 });

/** A heading and its lines after a blank line, or nothing if there are no lines. */
export const section = (heading: string, lines: readonly string[]): string[] =>
  lines.length === 0 ? [] : ["", style.bold(heading), ...lines];
