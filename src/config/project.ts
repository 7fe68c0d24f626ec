import { join } from "node:path";
import { ancestors, type Host, samePath } from "../base/host";
import { isMissing, statOf } from "../system/files";
import { wasEverApproved } from "./approvals";

export const PROJECT_FILE = "envgate.toml";

export const repositoryRoot = (host: Host): string | undefined =>
  ancestors(host, host.cwd).find((folder) => statOf(join(folder, ".git")));

/** Looks upwards as far as the repository's root, or outside a repository as far as the home. */
export function findProjectFile(host: Host, repository = repositoryRoot(host)): { file?: string; vanished?: string } {
  let vanished: string | undefined;
  for (const folder of ancestors(host, host.cwd)) {
    const file = join(folder, PROJECT_FILE);
    if (!isMissing(file)) return { file, vanished };
    if (wasEverApproved(host, file)) vanished ??= file;
    if (samePath(host, folder, repository ?? host.home)) break;
  }
  return { vanished };
}
