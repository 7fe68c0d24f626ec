import * as v from "valibot";
import { UserError } from "../../../base/errors";
import type { SettingOption } from "../../../config/options";
import type { Profile } from "../../../policy/profile";
import { group, list, type SettingsOf, setting, text } from "../../../policy/setting";
import { isPort, parsePattern } from "./host-pattern";
import { HOST_SETS } from "./host-sets";

const ENTRY_FORMS = `host or *.host, with or without :port, or one of ${[...HOST_SETS.keys()].join(", ")}`;
const PORT_FORM = "a port from 1 to 65535";

const isEntry = (entry: string): boolean => HOST_SETS.has(entry) || parsePattern(entry) !== undefined;

const hostEntry = v.pipe(text, v.check(isEntry, ENTRY_FORMS));
const port = v.pipe(v.number(PORT_FORM), v.integer(PORT_FORM), v.minValue(1, PORT_FORM), v.maxValue(65_535, PORT_FORM));

export const NETWORK_SETTINGS = {
  network: group("Where the command can connect, under the guard or the sandbox", {
    allow: setting(list(hostEntry), [], "The hosts that it can reach. Setting it, even to [], turns the allowlist on", {
      loosenedBy: "adding",
    }),
    ports: setting(list(port), [], "Loopback ports outside that it can reach under the allowlist", {
      loosenedBy: "adding",
    }),
    publish: setting(list(port), [], "Its own ports that loopback outside can reach under the allowlist", {
      loosenedBy: "adding",
    }),
  }),
};

export type NetworkSettings = SettingsOf<typeof NETWORK_SETTINGS>;

function hostsIn(entries: string[]): string[] {
  const wrong = entries.find((entry) => !isEntry(entry));
  if (wrong === undefined && entries.length > 0) return entries;
  // A URL can hold a password.
  const shown = /^@?[\w.*:-]{1,80}$/.test(wrong ?? "") ? `, and ${wrong} is none` : "";
  throw new UserError(`--allow-host takes a host${shown}.`, `Write ${ENTRY_FORMS}.`);
}

function portsIn(entries: string[], flag: string): number[] {
  if (entries.every((entry) => /^\d+$/.test(entry) && isPort(Number(entry)))) return entries.map(Number);
  throw new UserError(`${flag} takes ${PORT_FORM}.`, `Write it as in ${flag} 5432.`);
}

export const NETWORK_OPTIONS: SettingOption<NetworkSettings>[] = [
  {
    name: "allow-host",
    argument: "host",
    isList: true,
    description: "let it reach only these hosts, or a set such as @npm",
    toSettings: (entries: string[]) => ({ network: { allow: hostsIn(entries) } }),
  },
  {
    name: "allow-port",
    argument: "port",
    isList: true,
    description: "a loopback port outside that it can still reach",
    toSettings: (entries: string[]) => ({ network: { ports: portsIn(entries, "--allow-port") } }),
  },
  {
    name: "publish",
    argument: "port",
    isList: true,
    description: "a port of its own that loopback outside can reach",
    toSettings: (entries: string[]) => ({ network: { publish: portsIn(entries, "--publish") } }),
  },
];

/** An empty list that the user wrote allows no host. Only a list that no one wrote leaves the network open. */
export const withAllowlistTrait = (profile: Profile<NetworkSettings>): Profile<NetworkSettings> => ({
  ...profile,
  traits: { ...profile.traits, hasAllowlist: profile.sources.has("network.allow") },
});
