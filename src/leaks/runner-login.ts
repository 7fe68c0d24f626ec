// The login that a CI runner leaves in the URLs of its checkout, so that the job can fetch and push.
import { tryReadText } from "../system/files";

/** The group is the token. */
export const RUNNERS_LOGIN = /(?<=:\/\/)(?:gitlab-ci-token|x-access-token):([^@\s]+)@/g;

const GIT_CONFIG = /[\\/]\.git[\\/](modules[\\/].+[\\/])?config$/;

/** None unless the file is a repository's configuration. */
export function runnersLoginsIn(path: string): string[] {
  const text = GIT_CONFIG.test(path) ? tryReadText(path) : undefined;
  return [...(text ?? "").matchAll(RUNNERS_LOGIN)].map(([, token = ""]) => token);
}
