// Java reads neither the proxy variables nor a file of PEM certificates, so it gets options and a trust store.
import { dirname, join } from "node:path";
import { orUndefined } from "../../../base/errors";
import { getVariable, type Host } from "../../../base/host";
import { type EnvEdit, type EnvView, emptyEnv } from "../../../policy/env-builder";
import { realPathOf, stampOf, statOf, tryReadText, writeAtomically } from "../../../system/files";
import { query } from "../../../system/helper";
import { findProgram } from "../../../system/program";
import type { LaunchFacts } from "../../facts";
import { certificatesIn } from "../forward/authorities";

const storeIn = (javaHome: string): string => join(javaHome, "lib/security/cacerts");

/** Undefined if Java is not installed. macOS has a `java` that only offers to install it, and that has no store. */
export function findJava(host: Host): string | undefined {
  const program = realPathOf(findProgram("java", host) ?? "");
  const homes = [getVariable(host, "JAVA_HOME"), program && dirname(dirname(program))];
  return homes.flatMap((home) => (home ? [home, join(home, "jre")] : [])).find((home) => statOf(storeIn(home)));
}

/** A company may have added its authority to Java's own store alone. keytool is slow to start, so its answer is kept. */
export async function javaCertificates({ host, places, sha256, confinement }: LaunchFacts, javaHome: string) {
  const [store, program] = [storeIn(javaHome), findProgram(join(javaHome, "bin/keytool"), host)];
  if (!program || confinement?.canChange(program)) return [];
  const cache = join(places.cache, "java-v1", `${sha256(`${store} ${stampOf(statOf(store))}`).slice(0, 32)}.pem`);
  if (!statOf(cache)) {
    const argv = ["keytool", "-list", "-rfc", "-keystore", store];
    const { stdout } = await query({ program, argv, env: emptyEnv(), cwd: "/" }, "\n");
    orUndefined(() => writeAtomically(cache, stdout));
  }
  return certificatesIn([cache]);
}

function bigEndian(value: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  bytes.writeUIntBE(value, 0, length);
  return bytes;
}

const counted = (bytes: Buffer, length: number): Buffer[] => [bigEndian(bytes.length, length), bytes];

/** In the JKS format, which every version of Java reads, with the usual password. */
export function trustStoreOf(certificates: readonly string[]): Buffer {
  const unique = new Set(certificates.map((pem) => pem.replace(/-----[^-]+-----|\s/g, "")));
  const entries = [...unique].flatMap((base64, index) => [
    bigEndian(2, 4),
    ...counted(Buffer.from(`authority-${index}`), 2),
    Buffer.alloc(8),
    ...counted(Buffer.from("X.509"), 2),
    ...counted(Buffer.from(base64, "base64"), 4),
  ]);
  const store = Buffer.concat([bigEndian(0xfeedfeed, 4), bigEndian(2, 4), bigEndian(unique.size, 4), ...entries]);
  const signed = Buffer.concat([Buffer.from("changeit", "utf16le").swap16(), Buffer.from("Mighty Aphrodite"), store]);
  return Buffer.concat([store, process.getBuiltinModule("node:crypto").hash("sha1", signed, "buffer")]);
}

/** Java cannot send the proxy's password, so its port takes only this user's connections. Linux lists each one's owner. */
export function isFromThisUser(remotePort: number | undefined, localPort: number): boolean {
  const hex = (port = 0): string => port.toString(16).toUpperCase().padStart(4, "0");
  const row = new RegExp(`0100007F:${hex(remotePort)} \\w*0100007F:${hex(localPort)} 01 \\S+ \\S+ \\S+ +(\\d+)`);
  const tables = ["tcp6", "tcp"].map((name) => tryReadText(`/proc/net/${name}`, 2 ** 26) ?? "");
  return Number(row.exec(tables.join(""))?.[1]) === process.getuid?.();
}

/** Without `port`, Java connects directly. The user's own options come last, and so win. */
export function javaVariables(
  env: EnvView,
  trustStore: string,
  port: number | undefined,
  isConfined: boolean,
): EnvEdit[] {
  const before = (name: string, options: readonly string[], reason: string): EnvEdit => {
    const quoted = options.map((it) => (/[\s']/.test(it) ? `"${it}"` : it));
    return { name, value: [...quoted, env.value(name)].filter(Boolean).join(" "), rule: "network", reason };
  };
  const proxy = [
    "https.proxyHost=127.0.0.1",
    `https.proxyPort=${port}`,
    "aether.connector.http.useSystemProperties=true",
  ];
  const properties = [`javax.net.ssl.trustStore=${trustStore}`, ...(port === undefined ? [] : proxy)];
  const noDaemon = before("GRADLE_OPTS", ["-Dorg.gradle.daemon=false"], "a daemon would outlast this launch's proxy");
  return [
    before(
      "JAVA_TOOL_OPTIONS",
      properties.map((it) => `-D${it}`),
      "Java uses envgate's proxy and authority",
    ),
    ...(isConfined ? [] : [noDaemon]),
  ];
}
