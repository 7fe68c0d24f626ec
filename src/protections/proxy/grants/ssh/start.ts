// The effects of the ssh grant.
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { errorCode } from "../../../../base/errors";
import { statOf } from "../../../../system/files";
import { query } from "../../../../system/helper";
import { helperEnv } from "../../../../system/helper-env";
import { findProgram } from "../../../../system/program";
import type { LaunchFacts } from "../../../facts";
import type { Remote } from "../remotes";
import { noAgent } from "./plan";

export async function requireAgent(path: string): Promise<void> {
  const socket = connect({ path });
  try {
    await once(socket, "connect");
  } catch (error) {
    throw noAgent(`nothing answers at SSH_AUTH_SOCK (${errorCode(error)})`);
  } finally {
    socket.destroy();
  }
}

/** The agent's socket is often in a folder that the sandbox hides, so the command gets one that leads to it. */
export function relayToAgent(client: Socket, agent: string): void {
  const upstream = connect({ path: agent });
  const close = (): void => {
    client.destroy();
    upstream.destroy();
  };
  for (const socket of [client, upstream]) socket.on("error", close).on("close", close);
  client.pipe(upstream).pipe(client);
}

/** A remote may be an alias in ssh's configuration, so ssh is asked where it leads. */
async function addressOf({ host }: LaunchFacts, { hostname, port }: Remote): Promise<string> {
  const program = findProgram("ssh", host);
  const config = join(host.home, ".ssh/config");
  const argv = ["ssh", "-G", "-F", statOf(config) ? config : "none", ...(port ? ["-p", port] : []), "--", hostname];
  const answer = program && (await query({ program, argv, env: helperEnv(host, "allowlist"), cwd: "/" })).stdout;
  const field = (name: string): string | undefined => new RegExp(`^${name} ([\\w.-]+)$`, "m").exec(answer ?? "")?.[1];
  return `${field("hostname") ?? hostname}:${field("port") ?? (port || 22)}`;
}

export async function sshHostsOf(facts: LaunchFacts, remotes: readonly Remote[]): Promise<string[]> {
  const servers = new Map(remotes.filter(({ isSsh }) => isSsh).map((it) => [`${it.hostname}:${it.port}`, it]));
  return Promise.all([...servers.values()].map((remote) => addressOf(facts, remote)));
}
