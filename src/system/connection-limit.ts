// Keeps the connections that envgate serves within its limit on open files. Past the limit, one is closed among those
// that go to the busiest place, so that a client that opens too many loses its own.
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { tryReadText } from "./files";

export const MOST_CONNECTIONS = 1024;
/** For envgate's own files and watches, and the listeners of the sandbox's names. */
const SPARE_SHARE = 0.3;

/** Each with where it goes, which is empty until it has said so. Oldest first. */
const open = new Map<Duplex, string>();
let limit: number | undefined;

/** A connection takes two descriptors: the client's and the host's. */
function findLimit(): number {
  const files = Number(
    /^Max open files +(\d+)/m.exec(tryReadText("/proc/self/limits") ?? "")?.[1] ?? Number.POSITIVE_INFINITY,
  );
  return Math.min(MOST_CONNECTIONS, Math.floor((files * (1 - SPARE_SHARE)) / 2));
}

const bytesMoved = (socket: Duplex): number => (socket as Socket).bytesRead + (socket as Socket).bytesWritten;

function closeOne(): void {
  const byPlace = new Map<string, Duplex[]>();
  for (const [socket, place] of open) byPlace.get(place)?.push(socket) ?? byPlace.set(place, [socket]);
  const busiest = [...byPlace.values()].reduce((a, b) => (b.length > a.length ? b : a));
  // The newer half may belong to another client, and be just starting.
  const older = busiest.slice(0, Math.ceil(busiest.length / 2));
  const leastUsed = older.reduce((a, b) => (bytesMoved(b) < bytesMoved(a) ? b : a));
  open.delete(leastUsed);
  leastUsed.destroy();
}

export function admit(socket: Duplex, place = ""): void {
  limit ??= findLimit();
  if (open.has(socket)) return;
  if (open.size >= limit) closeOne();
  open.set(socket, place);
  socket.once("close", () => open.delete(socket));
}

export function countAs(socket: Duplex, place: string): void {
  if (open.has(socket)) open.set(socket, place);
}
