// The certificate authorities that the user has named for an agent.
import { join } from "node:path";
import { AGENTS } from "../../../agents";
import { getVariable, type Host } from "../../../base/host";
import { listFolder, tryReadText } from "../../../system/files";

/** Files and folders of certificates. */
export function authoritiesOf(host: Host): string[] {
  const agentsOwn = AGENTS.flatMap((agent) => agent.certificateVariables ?? []);
  const names = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR", ...agentsOwn];
  return names.flatMap((name) => getVariable(host, name) || []);
}

export function certificatesIn(authorities: readonly string[]): string[] {
  const files = authorities.flatMap((path) => [path, ...listFolder(path).map((name) => join(path, name))]);
  return files.flatMap(
    (file) => tryReadText(file)?.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [],
  );
}
