// The effects of the ssh grant.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { errorCode, UserError } from "../../../base/errors";
import { makePrivateFolder, statOf } from "../../../system/files";
import { query } from "../../../system/helper";
import { helperEnv } from "../../../system/helper-env";
import { closerOf } from "../../../system/loopback";
import { findProgram } from "../../../system/program";
import type { LaunchFacts } from "../../facts";
import type { LaunchContext } from "../../launch-context";
import type { Remote } from "./remotes";
import type { GrantSettings } from "./settings";
import { noAgent } from "./ssh";

const MOST_CONNECTIONS = 64;
const LONGEST_SOCKET_PATH = 107;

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
export async function relayAgent(agent: string, folder: string, launch: LaunchContext<GrantSettings>): Promise<string> {
  const path = join(folder, "ssh");
  if (Buffer.byteLength(path) > LONGEST_SOCKET_PATH) {
    throw new UserError(`${path} is too long for a socket.`, "Set XDG_CACHE_HOME to a shorter path.");
  }
  const server = createServer((client) => {
    // The grant can be taken back during the launch.
    if (!launch.facts.profile.grants.includes("ssh")) return void client.destroy();
    const upstream = connect({ path: agent });
    const close = (): void => {
      client.destroy();
      upstream.destroy();
    };
    for (const socket of [client, upstream]) socket.on("error", close).on("close", close);
    client.pipe(upstream).pipe(client);
  });
  server.maxConnections = MOST_CONNECTIONS;
  makePrivateFolder(folder);
  launch.supervisor.defer(closerOf(server));
  await once(server.listen(path), "listening");
  return path;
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
