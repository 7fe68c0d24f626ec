// Reads the files from which an agent or its shell would take variables again.
import type { Reloads } from "../agents/agent";
import type { Host, Variables } from "../base/host";
import { dotenv } from "../base/lazy-libraries";
import { readShellStartup } from "../credentials/shell/startup";
import type { ReloadedFile } from "../policy/reloads";
import { statOf, tryReadText } from "../system/files";

export function readDotenv(path: string): Variables | undefined {
  const text = tryReadText(path);
  return text === undefined ? undefined : new Map(Object.entries(dotenv().parse(text)));
}

export function readReloaded(
  host: Host,
  { dotenvDefaults, dotenvOverrides = [], shellStartup }: Reloads,
): ReloadedFile[] {
  const files = shellStartup ? readShellStartup(host) : [];
  for (const path of [...(dotenvDefaults?.files ?? []), ...dotenvOverrides]) {
    const variables = readDotenv(path);
    if (variables)
      files.push({
        path,
        variables,
        isDotenv: true,
        isInProject: !dotenvOverrides.includes(path),
        filler: dotenvOverrides.includes(path) ? undefined : dotenvDefaults?.filler,
      });
    else if (statOf(path)?.isDirectory() === false) files.push({ path, variables: new Map(), isUnreadable: true });
  }
  return files;
}
