// What the model is told. It holds names and never a value, and the same launch always gives the same text.
import { printable } from "../../base/text";
import { type Decision, isDroppedByUser, isHandedOver } from "../../policy/decision";
import { findTokens } from "../../policy/detect/tokens";
import { WITHHELD_FILLER } from "../../policy/detect/value-shape";
import { grantsFor, isGranted } from "../../policy/grant-remedy";
import { hasOwnHome, type Profile } from "../../policy/profile";

const MOST_NAMED = 40;

/** A variable's name can be any text, including a sentence that is aimed at the model, or a pasted token. */
const isSafeName = (name: string): boolean => /^[A-Za-z_]\w{0,63}$/.test(name) && findTokens(name).length === 0;

/** One line that ends with the names, or no line if there are none. */
function namesLine(lead: string, decisions: readonly Decision[]): string[] {
  if (decisions.length === 0) return [];
  const names = decisions.map(({ name }) => name);
  const listed = names.filter(isSafeName).sort().slice(0, MOST_NAMED);
  const unlisted = names.length - listed.length;
  return [`${lead}: ${[...listed, ...(unlisted > 0 ? [`${unlisted} not listed`] : [])].join(", ")}.`];
}

function variableLines({ traits, inherit }: Profile, decisions: readonly Decision[], usesFlags: boolean): string[] {
  // The agent's own sign-in and envgate's own variables are of no use to the model's commands.
  const others = decisions.filter((it) => it.class !== "own" && it.action !== "broker" && it.rule !== "agent-sign-in");
  const withheld = others.filter((it) => it.withheld && it.class !== "plain" && !isDroppedByUser(it) && !isGranted(it));
  const passedSecrets = others.filter((it) => isHandedOver(it) && ["credential", "admin"].includes(it.class));
  return [
    ...namesLine("Withheld from your environment", withheld),
    ...namesLine(
      "Withheld by the user's own rule, which `envgate allow` does not undo",
      others.filter(isDroppedByUser),
    ),
    ...(inherit === "allowlist" ? ["Most of the user's other variables are not inherited either."] : []),
    ...namesLine("Set and usable by commands, but masked for you", traits.isMasked ? passedSecrets : []),
    usesFlags
      ? "If a task needs a variable that is withheld, ask the user to restart with `envgate run --pass NAME`."
      : "If a task needs a variable that is withheld, ask the user to run `envgate allow NAME` in another terminal. You cannot run it yourself.",
    ...grantsFor(withheld.map(({ name }) => name)).map(
      (grant) =>
        `Ask for \`${usesFlags ? "--grant" : "envgate allow"} ${grant}\` rather than for its token: commands can then sign in without holding it.`,
    ),
  ];
}

function fileLines(profile: Profile): string[] {
  if (!hasOwnHome(profile)) return [];
  const home = "HOME is a separate folder, without the user's files and sign-ins.";
  if (!profile.traits.isConfined) return [`${home} To use those, ask for \`--home real\`.`];
  return [
    `${home} A sandbox hides the real home, and the project's .env files.`,
    "For a path that is hidden or read-only, ask the user to run `envgate allow PATH` or `envgate allow --write PATH`.",
  ];
}

function markerLines({ traits }: Profile): string[] {
  const mask = [
    "`[envgate:NAME#tag]` stands for a secret that was masked on its way to you. The file and commands have the real value.",
    "An edit whose old text quotes a mask fails. Match only the text before or after the mask, or rewrite the whole file.",
    "When you rewrite or move such a line, copy its mask exactly. envgate puts the value back in the file that had it, and in a .env or ignored file.",
    "Anywhere else a mask stays as it is, so in code and commands use the variable or the file instead.",
  ];
  return [
    ...(traits.isMasked ? mask : []),
    `\`${WITHHELD_FILLER}\` stands for a secret that was taken out of a file or a variable. Leave it where it is, and never copy it.`,
  ];
}

/** `contributed` are the other protections' lines. */
export function briefLines(
  profile: Profile,
  decisions: readonly Decision[],
  contributed: readonly string[],
  usesFlags: boolean,
): string[] {
  return [
    "The user started this session through envgate, which keeps their credentials from you.",
    "That can be why a sign-in fails or a variable is not set. If so, tell the user, and do not look for the secret.",
    ...variableLines(profile, decisions, usesFlags),
    ...fileLines(profile),
    ...new Set(contributed.map(printable)),
    ...markerLines(profile),
  ];
}
