// Reads the variables that the user's PowerShell profiles set on Windows. Nothing is run.
import { getVariable, type Host, pathsOf, type Variables } from "../../base/host";
import type { ReloadedFile } from "../../policy/reloads";
import { MIB, tryReadText } from "../../system/files";

const VALUE = String.raw`("[^"]*"|'[^']*'|[^\s;)]+)`;
const ASSIGNMENTS = [
  String.raw`\$\{?env:(\w+)\}?\s*=\s*${VALUE}`,
  String.raw`(?:Set|New)-Item\s+(?:-Path\s+)?["']?env:\\?(\w+)["']?\s+(?:-Value\s+)?${VALUE}`,
  String.raw`::SetEnvironmentVariable\(\s*["'](\w+)["']\s*,\s*${VALUE}`,
].map((pattern) => new RegExp(pattern, "gi"));

export function powershellAssignments(script: string): Variables {
  const lines = script.replace(/^\s*<#.*?#>/gms, "").split("\n");
  const code = lines.filter((line) => !/^\s*#/.test(line));
  const matches = code.flatMap((line) => ASSIGNMENTS.flatMap((pattern) => [...line.matchAll(pattern)]));
  const assigned = matches.filter(([, , value]) => value !== "$null");
  return new Map(assigned.map(([, name = "", value = ""]) => [name, value.replace(/^(["'])(.*)\1$/, "$2")]));
}

/** OneDrive moves the Documents folder into its own. */
export function powershellProfiles(host: Host): string[] {
  const parents = [host.home, getVariable(host, "OneDrive") ?? ""].filter(Boolean);
  return parents.flatMap((parent) =>
    ["PowerShell", "WindowsPowerShell"].flatMap((edition) =>
      ["profile.ps1", "Microsoft.PowerShell_profile.ps1"].map((name) =>
        pathsOf(host).join(parent, "Documents", edition, name),
      ),
    ),
  );
}

export const readPowershellProfiles = (host: Host): ReloadedFile[] =>
  powershellProfiles(host)
    .map((path) => ({ path, variables: powershellAssignments(tryReadText(path, MIB) ?? "") }))
    .filter(({ variables }) => variables.size > 0);
