import { sameName } from "../../base/host";
import type { Decision } from "../../policy/decision";
import { isGranted } from "../../policy/grant-remedy";
import { hasOwnHome } from "../../policy/profile";
import type { GrantName, GrantSettings } from "../../protections/proxy/grants/settings";
import { asAdvice, type Verdict } from "../../report/check";
import { readHead, realPathOf } from "../../system/files";
import type { CheckDefinition, DoctorContext, PlannedLaunch } from "../context";

/** A check that only advises. With `--ambient` no launch follows, so it does not apply. */
export function adviceOnPlan(
  id: string,
  run: (launch: PlannedLaunch, doctor: DoctorContext) => Verdict | undefined | Promise<Verdict | undefined>,
): CheckDefinition {
  return {
    id,
    async run(doctor) {
      const verdict = doctor.launch && !doctor.options.ambient ? await run(doctor.launch, doctor) : undefined;
      return verdict && asAdvice(verdict);
    },
  };
}

export const decisionFor = ({ facts, plan }: PlannedLaunch, name: string): Decision | undefined =>
  plan.decisions.find((it) => sameName(facts.host, it.name, name));

/** It is set outside, and the command gets neither its value nor a placeholder that works. */
export function isLost(launch: PlannedLaunch, name: string): boolean {
  const decision = decisionFor(launch, name);
  return (
    decision?.withheld === true && !isGranted(decision) && !(decision.action === "broker" && launch.plan.env[name])
  );
}

export const hasGrant = ({ facts }: PlannedLaunch, name: GrantName): boolean =>
  (facts.profile as Partial<GrantSettings>).grants?.includes(name) === true;

/** The command can read this file with its secrets. */
export const isReadable = ({ facts }: PlannedLaunch, path: string): boolean =>
  facts.confinement?.canRead(realPathOf(path) ?? path) ?? true;

/** The same, for a file that a program looks for in the home. */
export const isFoundInHome = (launch: PlannedLaunch, path: string): boolean =>
  !hasOwnHome(launch.facts.profile) && isReadable(launch, path);

/** OpenSSH's format starts by naming its cipher, and this is `none` in base64. */
const NO_CIPHER = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmU";

/** A private key that needs no passphrase, and so no ssh-agent. */
export function isUsableKey(launch: PlannedLaunch, path: string): boolean {
  const head = isReadable(launch, path) ? readHead(path, 128).toString() : "";
  if (!head.includes("PRIVATE KEY")) return false;
  return head.includes("OPENSSH") ? head.includes(NO_CIPHER) : !head.includes("ENCRYPTED");
}

export function reachesSshAgent(launch: PlannedLaunch): boolean {
  const socket = launch.plan.env.SSH_AUTH_SOCK;
  return hasGrant(launch, "ssh") || (Boolean(socket) && isReadable(launch, socket ?? ""));
}
