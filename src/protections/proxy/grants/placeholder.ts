// Makes a placeholder in the shape of its token, since clients check a token's prefix, length and alphabet. It is pure.

import { locateTokens, tokenMarks } from "../../../policy/detect/tokens";
import { isGenerated, PLACEHOLDER_MARK as MARK } from "../../../policy/detect/value-shape";

const [DIGITS, LOWER, UPPER] = ["0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"];

/** The first that holds all of a part's characters is used. */
const ALPHABETS = [DIGITS, `${DIGITS}abcdef`, `${DIGITS}ABCDEF`, DIGITS + LOWER, DIGITS + UPPER];
const ANY = DIGITS + LOWER + UPPER;

const FEWEST_RANDOM = 16;

/** Such as `acme_live_`, before a long part that a machine has made. */
const WORDS_FIRST = /^(?:[a-z]{1,10}_){1,3}(?=([A-Za-z\d]{16,}))/;

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Such as Mailchimp's `-us21`, from which a client takes the name of the host. */
const REGION = /(?<=^[\da-f]{32})-[a-z]{2}\d{1,2}$/;

function prefixOf(token: string): string {
  const isKnown = locateTokens(token)[0]?.start === 0;
  const marks = isKnown ? tokenMarks().filter((mark) => token.startsWith(mark)) : [];
  // Such as the `-api03-` after `sk-ant`.
  const withVersion = marks.map(
    (mark) => mark + (/^-([a-z]{2,5}\d\d-|v\d-)?/.exec(token.slice(mark.length))?.[0] ?? ""),
  );
  const [words = "", body = ""] = WORDS_FIRST.exec(token) ?? [];
  return [...withVersion, isGenerated(body) ? words : ""].sort((a, b) => b.length - a.length)[0] ?? "";
}

const base64url = (value: object): string => Buffer.from(JSON.stringify(value)).toString("base64url");

/** `digest` gives unguessable hexadecimal text, the same for the same seed. Undefined if the token has no such shape. */
export function shapedLike(token: string, digest: (seed: string) => string): string | undefined {
  let count = 0;
  const pick = (alphabet: string, length: number): string =>
    Array.from(
      { length },
      () => alphabet[Number.parseInt(digest(`${count++}`).slice(0, 8), 16) % alphabet.length],
    ).join("");
  if (/^eyJ[\w-]+\.eyJ[\w-]+\.[\w-]+$/.test(token))
    return [base64url({ alg: "HS256", typ: "JWT" }), base64url({ sub: MARK }), pick(ANY, 43)].join(".");

  if (UUID.test(token)) {
    const hex = pick(ALPHABETS[/[A-F]/.test(token) ? 2 : 1] ?? "", token.length);
    // Validators check the version and the variant. The variant's two other bits are the secret's.
    return [...token].map((char, at) => (char === "-" || at === 14 ? char : at === 19 ? "8" : hex[at])).join("");
  }

  const prefix = prefixOf(token);
  const suffix = REGION.exec(token)?.[0] ?? "";
  const rest = token.slice(prefix.length, token.length - suffix.length);
  // The parts of a password that a person chose would say something about it.
  if (!/^[\w.:~+/-]+={0,2}$/.test(rest) || !/[\w+/-]{12}/.test(rest) || (!prefix && !/\d/.test(rest))) return undefined;
  if (rest.replace(/\W/g, "").length < FEWEST_RANDOM || rest.length > 4096) return undefined;
  // In base64 a hyphen is one of the secret's characters. Between numbers it is a part of the shape.
  const part = /^[\da-f-]+$|^\d+-/i.test(rest) ? /[^.:=-]+/g : /[^.:=]+/g;
  let isMarked = false;
  const shaped = rest.replace(part, (text) => {
    const alphabet = ALPHABETS.find((it) => [...text].every((char) => it.includes(char))) ?? ANY;
    const hasRoom = !isMarked && alphabet.includes("v") && text.length >= MARK.length + FEWEST_RANDOM;
    isMarked ||= hasRoom;
    return hasRoom ? MARK + pick(alphabet, text.length - MARK.length) : pick(alphabet, text.length);
  });
  return prefix + shaped + suffix;
}
