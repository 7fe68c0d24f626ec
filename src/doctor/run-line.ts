// The command that a remedy names: `envgate allow`, or the `envgate run` that was asked about with a change.
import { typedWord } from "../base/quote";
import { classify, holdsSecret } from "../policy/detect/classify";
import { needsFlags } from "../policy/grant-remedy";
import { PROTECTIONS } from "../protections";
import type { RunChanges } from "../report/check";
import type { DoctorContext } from "./context";

const CORE_FLAGS = ["profile", "config", "agent-config", "project", "agent", "pass", "drop", "set", "agent-key"];

const keyOf = (flag: string): string => flag.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());

function withoutSecret(assignment: string): string {
  const [name = "", value = ""] = assignment.split(/=(.*)/s);
  return holdsSecret(classify(name, value)) ? `${name}=VALUE` : assignment;
}

function flagWords(name: string, given: unknown, change: unknown): string[] {
  const value = Array.isArray(change) ? [...new Set([given ?? [], change].flat())] : (change ?? given);
  if (value === undefined || (name === "project" && value === true)) return [];
  if (typeof value === "boolean") return [value ? `--${name}` : `--no-${name}`];
  const flag = name === "profile" ? "-p" : `--${name}`;
  const texts = [value].flat().map(String);
  return (name === "set" ? texts.map(withoutSecret) : texts).flatMap((text) => [flag, text]);
}

/** The agent's own arguments are left out, since they may hold anything. */
function commandWords({ launch }: DoctorContext): string[] {
  const { recognition, command = [] } = launch?.facts ?? {};
  const words = command.length > 0 ? recognition?.launcher : recognition?.agent.commands.slice(0, 1);
  return words?.length ? [...words] : ["COMMAND"];
}

/** The words with which `envgate allow` makes these changes. None if it cannot make them all. */
export function allowWords({ grant = [], pass = [], ...others }: RunChanges): string[] {
  const words = [...new Set([grant, pass].flat().map(String))];
  return Object.keys(others).length === 0 && words.every((word) => /^[A-Za-z_]\w*$/.test(word)) ? words : [];
}

export function runLine(doctor: DoctorContext, changes: RunChanges): string {
  const allowed = doctor.launch && !needsFlags(doctor.launch.facts) ? allowWords(changes) : [];
  if (allowed.length > 0) return `envgate allow ${allowed.join(" ")}`;
  const names = [...CORE_FLAGS, ...PROTECTIONS.flatMap(({ options = [] }) => options.map(({ name }) => name))];
  const isChanged = (name: string): number => Number(keyOf(name) in changes);
  const flags = names
    .toSorted((a, b) => isChanged(a) - isChanged(b))
    .flatMap((name) => flagWords(name, Reflect.get(doctor.options, keyOf(name)), changes[keyOf(name)]));
  const words = ["envgate", "run", ...flags, "--", ...commandWords(doctor)];
  return words.map((word) => typedWord(doctor.host.platform, word)).join(" ");
}
