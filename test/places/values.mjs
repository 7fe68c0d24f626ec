// Made-up values for the `kind` of each row in places.jsonl. A row's id decides its value, so every run is the same.
import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";

const DIGITS = "0123456789";
const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const BASE62 = DIGITS + LETTERS;
const WORDS = ["Badger", "Cedar", "Lantern", "Marble", "Pepper", "River", "Saturn", "Walnut"];

/** GitHub ends a token with the CRC-32 of its body, in six digits of base 62. */
function withChecksum(body) {
  const digits = [5, 4, 3, 2, 1, 0].map((power) => BASE62[Math.floor(crc32(body) / 62 ** power) % 62]);
  return body + digits.join("");
}

export function makeValue(kind, seed) {
  let draws = 0;
  const bytes = (outputLength) => createHash("shake256", { outputLength }).update(`${seed} ${draws++}`).digest();
  const pick = (count, from = BASE62) => Array.from(bytes(count), (byte) => from[byte % from.length]).join("");
  const hex = (length) => pick(length, `${DIGITS}abcdef`);
  const base64 = (data) => Buffer.from(data).toString("base64");
  const claims = (object) => Buffer.from(JSON.stringify(object)).toString("base64url");
  const armour = (edge) => `-----${edge} PRIVATE KEY-----`;
  const pem = () => [armour("BEGIN"), ...`MIIE${base64(bytes(1197))}`.match(/.{64}/g), armour("END")];
  const makers = {
    none: () => "",
    password: () => pick(20),
    human: () => `${pick(2, WORDS)}${pick(3, DIGITS)}!`,
    symbols: () => pick(4) + pick(1, "!#%*") + pick(11, `${BASE62}!#%*+^`) + pick(2),
    opaque: () => pick(64),
    hex32: () => hex(32),
    hex40: () => hex(40),
    hex64: () => hex(64),
    uuid: () => `${hex(8)}-${hex(4)}-4${hex(3)}-a${hex(3)}-${hex(12)}`,
    b64: () => base64(bytes(48)),
    b64pass: () => base64(pick(16)),
    basic: () => base64(`deploy:${pick(20)}`),
    aws: () => base64(bytes(30)),
    azure: () => base64(bytes(64)),
    pem: () => pem().join("\n"),
    "pem-json": () => `${pem().join("\\n")}\\n`,
    jwt: () => [claims({ alg: "HS256", typ: "JWT" }), claims({ sub: hex(12) }), pick(43)].join("."),
    age: () => `AGE-SECRET-KEY-1${pick(58, "023456789ACDEFGHJKLMNPQRSTUVWXYZ")}`,
    github: () => `ghp_${withChecksum(pick(30))}`,
    gitlab: () => `glpat-${pick(20)}`,
    gocspx: () => `GOCSPX-${pick(28)}`,
    hf: () => `hf_${pick(34, LETTERS)}`,
    pypi: () => `pypi-AgEIcHlwaS5vcmc${pick(150)}`,
    slack: () => ["xoxb", pick(13, DIGITS), pick(13, DIGITS), pick(24)].join("-"),
    stripe: () => `sk_live_${pick(99)}`,
    ya29: () => `ya29.a0${pick(180)}`,
  };
  return makers[kind]();
}
