// A host that the command asked for, and the check of its addresses.
import { lookup } from "node:dns";
import type { LookupFunction } from "node:net";
import { Refusal } from "../forward/refusal";
import { addressObstacle, type Reach } from "./addresses";
import { hostText, isLoopbackName, type Target } from "./host-pattern";

export interface Destination extends Target {
  readonly reach: Reach;
}

/** The allowlist's own refusal, which is also listed at exit. */
export class HostRefusal extends Refusal {
  constructor(target: Target, obstacle?: "link-local" | "private") {
    const host = hostText(target);
    const entry = isLoopbackName(target.name) ? `${target.name}:${target.port}` : host;
    const messages = {
      unlisted: `${host} is not allowed; start envgate with --allow-host ${entry}`,
      private: `${host} has a private address, which no wildcard allows; start envgate with --allow-host ${host}`,
      "link-local": `${host} has a link-local address, which no --allow-host allows`,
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
