// A grant's socket. It lies among the launch's files, which a confined command sees even if the grant comes later.
import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { dirname } from "node:path";
import { UserError } from "../../../base/errors";
import { makePrivateFolder } from "../../../system/files";
import { closerOf } from "../../../system/loopback";
import type { LaunchContext } from "../../launch-context";
import type { GrantName, GrantSettings } from "./settings";

const MOST_CONNECTIONS = 64;
const LONGEST_SOCKET_PATH = process.platform === "linux" ? 107 : 103;

export async function listenFor(
  grant: GrantName,
  path: string,
  launch: LaunchContext<GrantSettings>,
  accept: (client: Socket) => void,
): Promise<string> {
  if (Buffer.byteLength(path) > LONGEST_SOCKET_PATH)
    throw new UserError(`${path} is too long for a socket.`, "Set XDG_CACHE_HOME to a shorter path.");
  const server = createServer({ allowHalfOpen: true }, (client) => {
    client.on("error", () => client.destroy());
    // The grant can be taken back during the launch.
    if (launch.facts.profile.grants.includes(grant)) accept(client);
    else client.destroy();
  });
  server.maxConnections = MOST_CONNECTIONS;
  makePrivateFolder(dirname(path));
  launch.supervisor.defer(closerOf(server));
  await once(server.listen(path), "listening");
  return path;
}
