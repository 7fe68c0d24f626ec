// Which texts of a secret are masked, and where.
import { findUrlSecrets, percentDecoded } from "../../../policy/detect/embedded";
import { revealingTexts } from "../../../policy/detect/secret-parts";
import { hasPrivateKey } from "../../../policy/detect/tokens";
import {
  changeRate,
  isBlank,
  isDistinctive,
  isGenerated,
  isPath,
  WITHHELD_FILLER,
} from "../../../policy/detect/value-shape";
import { MASK_START } from "./labels";

const SHORTEST = 6;

/** Defaults of databases and queues, and words that code uses for a secret's own name. */
const STOCK =
  /^(postgres(ql)?|password|passwd|secret|changeme|example|default|mysql|mariadb|mongo(db)?|rabbitmq|elastic|minioadmin|administrator|enabled|disabled|123456)$/i;

/** It could as well be the name of a package, a user or a variable. */
export function isWordLike(text: string): boolean {
  if (/^\d{1,11}$/.test(text)) return true;
  if (!/^[A-Za-z][A-Za-z_. -]*([_-]v?\d{1,2})?$/.test(text) || changeRate(text) >= 0.3) return false;
  return text.length < 20 || text.includes("_");
}

const SECRET_KEY_BEFORE =
  /(pass(word|wd|phrase)?|pwd|secret|token|key|auth|credential|pin|identified by)(_\w+)?\\?["'\]]{0,2}(\s*(:=|=>|[:=>])\s*|\s+(?=\\?["']))\\?["']?$/i;
const FLAG_BEFORE = /(\s-p ?|--(password|token|secret)[ =]|Bearer |\bpassword )["']?$/;

/** Whether a word between these two texts stands where a secret does: under a secret's name, in a URL, or alone. */
export function isUsedAsSecret(before: string, after: string): boolean {
  if (/^[\w-]|^[.([]\w/.test(after)) return false;
  if (before.trim() === "" && after.trim() === "") return true;
  return (
    (/[\w/]:$/.test(before) && after.startsWith("@")) || SECRET_KEY_BEFORE.test(before) || FLAG_BEFORE.test(before)
  );
}

/** A file tool puts a number before each line, so each line of a value is a secret by itself. */
function linesOf(value: string): string[] {
  const isKey = hasPrivateKey(value);
  const lines = (isKey ? value.replaceAll("\\n", "\n") : value).split("\n").map((line) => line.trim());
  if (isKey) return lines.filter((line) => /^[A-Za-z\d+/]{20,}=*$/.test(line));
  return lines.length > 1 ? lines.filter((line) => isDistinctive(line) && !/^["<{#-]|[:,{]$/.test(line)) : [];
}

const isMaskable = (text: string): boolean =>
  text.length >= SHORTEST &&
  !STOCK.test(text) &&
  !isBlank(text) &&
  !isPath(text) &&
  !text.includes(MASK_START) &&
  !text.includes(WITHHELD_FILLER);

/** Of a URL only the password is masked, so that the model still sees the host. */
export function textsToMask(value: string): string[] {
  const whole = value.trim();
  const inUrl = /\s/.test(whole) || !URL.canParse(whole) ? [] : findUrlSecrets(whole);
  const parts = revealingTexts(value).filter((text) => text !== whole && !inUrl.includes(text));
  const own = inUrl.length > 0 ? inUrl.map(percentDecoded) : [whole];
  return [...new Set([...own, ...parts, ...linesOf(whole)])].filter(isMaskable);
}

/** A machine made it, or a part of it. A person's password and a test's made-up value are not so. */
export const looksGenerated = (text: string): boolean =>
  hasPrivateKey(text) || changeRate(text) >= 0.3 || (text.match(/[\w+/=-]{16,}/g) ?? []).some(isGenerated);
