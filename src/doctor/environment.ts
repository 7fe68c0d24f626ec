import { count, listOf } from "../base/text";
import { ruleEngineFor } from "../launch/plan";
import { type Decision, isHandedOver, reachesChild } from "../policy/decision";
import { holdsSecret } from "../policy/detect/classify";
import { wordsOf } from "../policy/detect/name";
import { isContributorText } from "../policy/detect/runners";
import { namedFilesOf } from "../protections/sandbox/granted-files";
import { type Finding, failed, passed } from "../report/check";
import { describeNamedFile, isAccepted } from "./bypass/credential-files";
import { type CheckDefinition, isIgnored, skipOf } from "./context";
import { checkOfPlan } from "./define";

const GRANTS = ["agent-sign-in", "proxy-sign-in", "pass-exact", "secrets", "env"];

const isGranted = ({ rule }: Decision): boolean => GRANTS.includes(rule);

/** Such text is a credential only as the copy of another variable, which is judged itself. */
const isWritten = ({ name }: Decision): boolean => isContributorText(name.toUpperCase(), wordsOf(name));

const describe = ({ name, classReason }: Decision): Finding => ({ message: `${name}: ${classReason}`, variable: name });

const note = (label: string, decisions: readonly Decision[]): string =>
  decisions.length > 0 ? `; ${label}: ${listOf(decisions.map((it) => it.name))}` : "";

const environment = checkOfPlan("leak.environment", ({ plan, facts }, doctor) => {
  const reaching = plan.decisions.filter((it) => holdsSecret(it) && isHandedOver(it));
  const granted = reaching.filter((it) => it.class !== "admin" && isGranted(it));
  const ungranted = reaching.filter((it) => it.class === "admin" || !isGranted(it));
  const leaks = ungranted.filter((it) => !isIgnored(doctor, it.name));
  const ignored = ungranted.filter((it) => !leaks.includes(it));
  const notes = note("granted", granted) + note("ignored", ignored);
  if (leaks.length === 0) return passed(`no ungranted credential reaches the child${notes}`);
  const remedy = leaks.some((it) => it.class === "admin")
    ? "An admin credential is never fit for an agent: take it out of pass, or use the default profile."
    : "Use the default profile, or grant each by its exact name: --pass NAME. For GitHub or npm, --grant lends the token without handing it over.";
  return failed(
    `${count(leaks.length, "credential")} would leak under profile ${facts.profile.name}${notes}`,
    remedy,
    leaks.map(describe),
  );
});

const ambient = checkOfPlan(
  "leak.ambient",
  ({ facts }, doctor) => {
    const decisions = ruleEngineFor(facts).decide(doctor.host.env);
    const present = decisions.filter((it) => holdsSecret(it) && !isWritten(it));
    const pasted = decisions.filter((it) => it.class !== "plain" && isWritten(it));
    const unwanted = present.filter((it) => !reachesChild(it) || it.class === "admin");
    const leaks = unwanted.filter((it) => !isIgnored(doctor, it.name));
    const ignored = unwanted.filter((it) => !leaks.includes(it));
    const allowed = present.filter((it) => !unwanted.includes(it));
    const inherited = allowed.filter((it) => !isGranted(it));
    const notes =
      note("granted", allowed.filter(isGranted)) +
      note("inherited", inherited) +
      note("a contributor's text that may hold a secret", pasted) +
      note("ignored", ignored);
    const files = namedFilesOf(facts).filter((it) => !isAccepted(doctor, it));
    const findings = [...leaks.map(describe), ...files.map((it) => describeNamedFile(doctor.host, it))];
    if (findings.length === 0) return passed(`this environment holds nothing that would be withheld${notes}`);
    const agentHint = facts.recognition ? "" : " Name the agent (--agent ID) to allow its own key.";
    const remedy = `Unset them for this step, or accept one with --ignore NAME.${agentHint}`;
    return failed(
      `this environment holds ${count(findings.length, "credential")} that an agent should not get${notes}`,
      remedy,
      findings,
    );
  },
  ({ options }) => options.ambient === true,
);

/** Without a plan these are skipped, and a configuration check fails in their place, unless it was skipped too. */
const failWithoutPlan = ({ id, run }: CheckDefinition): CheckDefinition => ({
  id,
  async run(doctor) {
    const verdict = await run(doctor);
    const isCauseHidden = ["config.files", "config.profiles"].some((cause) => skipOf(doctor, cause));
    if (!verdict || doctor.launch || !isCauseHidden) return verdict;
    return failed("nothing could be judged: the configuration is broken", "Run the doctor without --skip to see why.");
  },
});

export const ENVIRONMENT_CHECKS = [environment, ambient].map(failWithoutPlan);
