// Fetches a secret from its command again, once a host has answered 401 to it.

import type { Secret } from "../../../base/secret";
import { resolveSecrets } from "../../../config/secrets";
import type { HelperRunner } from "../../../system/helper";
import type { BoundSecret } from "../../bound-secret";
import type { LaunchFacts } from "../../facts";
import type { LaunchContext } from "../../launch-context";

/** The command can cause a 401 at will, and each fetch may prompt the user, so the pause between two grows. */
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 60_000;

interface Renewal {
  value?: Secret | undefined;
  fetching?: Promise<void> | undefined;
  lastAt: number;
  pauseMs: number;
}

/** The command runs outside, and a confined agent has had time to change what it would load. */
function namesWritablePath({ host, confinement }: LaunchFacts, command: readonly string[]): boolean {
  if (!confinement) return false;
  const text = command.join(" ").replace(/~(?=\/)|"?\$\{?HOME\}?"?/g, () => host.home);
  const paths = text.match(/(?<![\w:/])\/[^\s"'`;&|<>()]+/g) ?? [];
  // The sandbox has a /tmp and a /dev of its own.
  const isShared = (path: string): boolean =>
    !/^\/(dev|tmp|var\/tmp)\//.test(path) || path.startsWith(confinement.project);
  return text.includes(confinement.project) || paths.some((path) => isShared(path) && confinement.canChange(path));
}

export class Renewals {
  readonly #byName = new Map<string, Renewal>();
  /** Every value that was fetched. A host may still repeat an earlier one. */
  readonly fetched: BoundSecret[] = [];
  /** By name, why the last fetch failed. */
  readonly failures = new Map<string, string>();

  constructor(private readonly launch: Pick<LaunchContext, "facts" | "supervisor" | "onSecret">) {}

  current(secret: BoundSecret): BoundSecret {
    const value = secret.source && this.#byName.get(secret.name)?.value;
    return value ? { ...secret, value } : secret;
  }

  async #fetch(secret: BoundSecret, renewal: Renewal): Promise<void> {
    const { name, source = {} } = secret;
    // The agent has the terminal.
    const run: HelperRunner = (it, options) => this.launch.supervisor.runHelper(it, { ...options, mayPrompt: false });
    try {
      if (namesWritablePath(this.launch.facts, source.command ?? []))
        throw new Error(`${name} was not fetched again, since its command names a path that the agent can change.`);
      const value = (await resolveSecrets({ [name]: source }, this.launch.facts, run, this.launch.onSecret)).get(name);
      this.failures.delete(name);
      if (value?.reveal() === secret.value?.reveal()) return;
      renewal.value = value;
      this.fetched.push({ ...secret, value });
    } catch (error) {
      this.failures.set(name, (error as Error).message);
    }
  }

  /** `refused` is the secret as it was sent. */
  async renew(refused: BoundSecret): Promise<void> {
    if (!refused.source || this.current(refused).value !== refused.value) return;
    const renewal = this.#byName.get(refused.name) ?? { lastAt: 0, pauseMs: 0 };
    this.#byName.set(refused.name, renewal);
    const sinceMs = Date.now() - renewal.lastAt;
    if (!renewal.fetching && sinceMs >= renewal.pauseMs) {
      renewal.pauseMs =
        sinceMs > 2 * LONGEST_PAUSE_MS ? 0 : Math.min(renewal.pauseMs * 2 || FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
      renewal.fetching = this.#fetch(refused, renewal).finally(() => {
        renewal.fetching = undefined;
        renewal.lastAt = Date.now();
      });
    }
    await renewal.fetching;
  }
}
