// The parts of a started sandbox that `envgate allow` changes.
import type { LaunchContext } from "../launch-context";
import type { Edits } from "./edits";
import type { Covers } from "./edits/covers";
import type { SharedMounts } from "./holder/shared-mounts";
import type { Layout } from "./layout";
import type { ForwardedPorts } from "./network/namespace";
import type { View } from "./view/view";

export interface RunningSandbox {
  /** As at the start. */
  readonly layout: Layout;
  readonly view: View;
  readonly edits: Edits;
  /** Both are undefined where mounts cannot change. */
  readonly mounts: SharedMounts | undefined;
  readonly covers: Covers | undefined;
  /** Undefined if it shares the machine's network. */
  readonly ports: ForwardedPorts | undefined;
}

interface Awaited {
  readonly promise: Promise<RunningSandbox>;
  resolve(sandbox: RunningSandbox): void;
}

const sandboxes = new WeakMap<LaunchContext["supervisor"], Awaited>();

/** `envgate allow` can reach a launch before its sandbox is ready. */
export function runningSandbox({ supervisor }: LaunchContext): Awaited {
  let resolve: Awaited["resolve"] = () => {};
  const promise = new Promise<RunningSandbox>((it) => (resolve = it));
  const awaited = sandboxes.get(supervisor) ?? { promise, resolve };
  sandboxes.set(supervisor, awaited);
  return awaited;
}
