// A host that the command asked for, and the check of its addresses.
import { lookup } from "node:dns";
import type { LookupFunction } from "node:net";
import { Refusal } from "../forward/refusal";
import { addressObstacle, type Reach } from "./addresses";
import { hostText, isLoopbackName, type Target } from "./host-pattern";

export interface Destination extends Target {
  readonly reach: Reach;
}

/** As `envgate allow` takes it. Without its port, a name with no dot would be read as a variable. */
const allowWord = (target: Target): string =>
  isLoopbackName(target.name) || !target.name.includes(".") ? `${target.name}:${target.port}` : hostText(target);

/** The allowlist's own refusal, which is also listed at exit. */
export class HostRefusal extends Refusal {
  constructor(target: Target, obstacle?: "link-local" | "private") {
    const host = hostText(target);
    const entry = allowWord(target);
    const messages = {
      unlisted: `${host} is not allowed; to allow it: envgate allow ${entry}`,
      private: `${host} has a private address, which no wildcard allows; to allow it: envgate allow ${entry}`,
      "link-local": `${host} has a link-local address, which cannot be allowed`,
    };
    super(403, messages[obstacle ?? "unlisted"]);
  }
}

/** Node dials what this gives it, so a name is resolved once and a second answer cannot differ. */
export function checkedLookup(destination: Destination, resolve = lookup): LookupFunction {
  return (name, options, done) =>
    resolve(name, { ...options, all: true }, (error, answers) => {
      if (error) return done(error, []);
      const obstacles = answers.map(({ address }) => addressObstacle(address, destination.reach));
      const usable = answers.filter((_, index) => !obstacles[index]);
      const [first] = usable;
      if (!first) return done(new HostRefusal(destination, obstacles[0]), []);
      return options.all ? done(null, usable) : done(null, first.address, first.family);
    });
}
