// The certificate authorities that an agent trusts: the system's, and those that the user has named.
import { join } from "node:path";
import { AGENTS } from "../../../agents";
import { getVariable, type Host } from "../../../base/host";
import { listFolder, statOf, tryReadText } from "../../../system/files";

/** Debian and Alpine, Fedora, openSUSE, and macOS with the BSDs. */
export const SYSTEM_BUNDLES = [
  ...["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"],
  "/etc/ssl/cert.pem",
];

/** As PEM. Only Node 22.15 and later can read the keychain of macOS and the store of Windows. */
export function systemCertificates(): string[] {
  const tls: { getCACertificates?(type: "system"): string[] } & object = process.getBuiltinModule("node:tls");
  const inStore = process.platform === "linux" ? [] : (tls.getCACertificates?.("system") ?? []);
  return [...inStore, ...certificatesIn(SYSTEM_BUNDLES.filter(statOf).slice(0, 1))];
}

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
