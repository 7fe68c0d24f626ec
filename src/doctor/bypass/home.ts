import { join } from "node:path";
import { listOf } from "../../base/text";
import { passed, warned } from "../../report/check";
import { listFolder, readHead } from "../../system/files";
import { checkOfPlan } from "../define";
import { canSee } from "./shared";

const holds = (pattern: RegExp) => (path: string) => pattern.test(readHead(path, 65_536).toString());
const isReadable = holds(/\S/);

const CREDENTIAL_FILES: Record<string, (path: string) => boolean> = {
  ".aws": (path) => isReadable(join(path, "credentials")) || listFolder(join(path, "sso", "cache")).length > 0,
  ".ssh": (path) =>
    listFolder(path).some((name) =>
      (name.startsWith("id_") && !name.endsWith(".pub") ? isReadable : holds(/PRIVATE KEY/))(join(path, name)),
    ),
  ".netrc": isReadable,
  ".git-credentials": isReadable,
  ".pgpass": isReadable,
  ".vault-token": isReadable,
  ".npmrc": holds(/_auth|_password/),
  ".pypirc": holds(/password/),
  ".cargo/credentials.toml": isReadable,
  ".docker/config.json": holds(/"(auth|identitytoken)"\s*:/),
  ".kube/config": holds(/token|client-key|password/),
  ".config/gh/hosts.yml": holds(/oauth_token/),
  ".config/gcloud/application_default_credentials.json": isReadable,
  ".azure/msal_token_cache.json": isReadable,
  ".terraform.d/credentials.tfrc.json": isReadable,
};

export const home = checkOfPlan("bypass.home", ({ facts: { host } }, doctor) => {
  const found = Object.entries(CREDENTIAL_FILES)
    .filter(([name, test]) => canSee(doctor, join(host.home, name)) && test(join(host.home, name)))
    .map(([name]) => `~/${name}`);
  if (found.length === 0) return passed("it can read no known credential file in the home");
  return warned(`an agent can read ${listOf(found)}`, "The filter covers variables only; -p sandboxed hides files.");
});
