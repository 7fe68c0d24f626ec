// An agent holds a lock while it refreshes its sign-in, so that two sessions do not spend the same token. The lock is a
// folder whose time its holder renews. One that is taken on either side of the guard is repeated on the other.
import { lutimesSync, mkdirSync, rmdirSync } from "node:fs";
import { orUndefined } from "../../../../base/errors";
import { entryAt } from "../../../../system/files";

function identityAt(path: string): string | undefined {
  const entry = entryAt(path);
  return entry?.isDirectory() ? `${entry.ino} ${entry.birthtimeMs}` : undefined;
}

export function mirrorLock(inside: string, outside: string) {
  let mirror: { from: string; to: string; original: string; made: string | undefined } | undefined;

  function release(): void {
    const { to, made } = mirror ?? {};
    mirror = undefined;
    // The agent removes a lock that is stale, and takes its own.
    if (to && made && identityAt(to) === made) orUndefined(() => rmdirSync(to));
  }

  function repeat(from: string, to: string): void {
    const original = identityAt(from);
    if (mirror || !original || entryAt(to)) return;
    mkdirSync(to);
    mirror = { from, to, original, made: identityAt(to) };
  }

  /** `synchronise` copies the sign-in, which must be there before a waiting session gets the lock. */
  function update(synchronise: () => void): void {
    const isReleased = mirror && identityAt(mirror.from) !== mirror.original;
    synchronise();
    if (isReleased) release();
    repeat(outside, inside);
    repeat(inside, outside);
    if (!mirror || identityAt(mirror.to) !== mirror.made) return;
    const [original, copy] = [entryAt(mirror.from), entryAt(mirror.to)];
    // Setting the time is an event too.
    if (original && copy && Math.abs(original.mtimeMs - copy.mtimeMs) > 100)
      lutimesSync(mirror.to, original.mtime, original.mtime);
  }

  return { update, release };
}
