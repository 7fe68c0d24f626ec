// How other parts of envgate change what the command sees while it runs.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { LaunchFacts } from "../facts";
import type { LaunchContext } from "../launch-context";

/** Calls take effect in the order in which they are made. One that fails rejects with a UserError. */
export interface LiveMounts {
  /**
   * Shows `source`, which is a file, a folder or a symbolic link, at `path`, over whatever is there. A link on the way
   * to either is refused, and one at the end is not followed. A missing `path` is made, and removed afterwards.
   * If a process outside replaces `path` by a rename, the kernel drops the mount, and it must be bound again.
   */
  bind(source: string, path: string, options: { readonly isReadOnly: boolean }): Promise<void>;
  /** Takes back every `bind` at `path`. Files that the command has open stay open. */
  unbind(path: string): Promise<void>;
}

/** `mounts` is undefined where mounts cannot change during a launch. */
export type LiveMountsUser = (mounts: LiveMounts | undefined) => void | Promise<void>;

export const FIXED_MOUNTS =
  "mounts cannot change during a launch here, so a credential file that you create or replace in the project meanwhile is readable. Start the agent again after such a change. git's settings are watched instead of private, so a risky one that you set meanwhile becomes pending.";

/** While it exists, `explain` can say that without trying to mount. */
export const fixedMountsRecord = ({ places }: LaunchFacts): string => join(places.cache, "fixed-mounts-v1");

export function recordFixedMounts(facts: LaunchFacts, areFixed: boolean): void {
  if (areFixed) writeFileSync(fixedMountsRecord(facts), "1\n");
  else rmSync(fixedMountsRecord(facts), { force: true });
}

type Launch = Pick<LaunchContext, "supervisor">;

const users = new WeakMap<Launch["supervisor"], readonly LiveMountsUser[]>();

export const liveMountsUsers = ({ supervisor }: Launch): readonly LiveMountsUser[] => users.get(supervisor) ?? [];

/**
 * Has `user` called and awaited just before the command starts in a sandbox. What it binds by then replaces the view's
 * mounts at and below that path. It may keep `mounts` until the launch ends.
 */
export function useLiveMounts(launch: Launch, user: LiveMountsUser): void {
  users.set(launch.supervisor, [...liveMountsUsers(launch), user]);
}
