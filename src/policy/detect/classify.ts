import { wordSet } from "../../base/glob";
import type { Variables } from "../../base/host";
import type { DetectorId, VariableClass } from "../decision";
import { copyFinder } from "./copies";
import { decodings, findPairedSecrets, findUrlSecrets, isWebhook } from "./embedded";
import { isUnexplainedRandom, secretByName, wordsOf } from "./name";
import { isContributorText, isHarmlessByName } from "./runners";
import { findTokens, hasAdminToken, hasPrivateKey } from "./tokens";
import { isBlank, isDistinctive, isGenerated, isTooPlainForSecret, isUrl } from "./value-shape";

export interface Classification {
  readonly class: VariableClass;
  readonly rule: DetectorId;
  readonly reason: string;
}

interface Variable {
  readonly upper: string;
  readonly words: string[];
  readonly value: string;
}

interface Detector {
  readonly id: DetectorId;
  readonly class: VariableClass;
  readonly readsContent?: boolean;
  /** The reason, when it matches. */
  readonly test: (variable: Variable) => string | false | undefined;
}

const OWN = /^(ENVGATE_.*(TOKEN|KEY|SECRET|PASSWORD|CAPABILITY)|WEBCODEX_(AGENT_|USER_)?TOKEN|AUTHORIZATION)$/;

/** Secrets that neither their words nor their shape give away. */
const KNOWN = wordSet(`DIRENV_DIFF __MISE_DIFF __MISE_SESSION OPENCODE_CONFIG_CONTENT ANTHROPIC_CUSTOM_HEADERS
  BW_SESSION FASTLANE_SESSION DOCKER_AUTH_CONFIG`);

/** Named after an account or a host: 1Password's sessions, and Bundler's logins (`BUNDLE_GEMS__EXAMPLE__COM`). */
const KNOWN_FAMILY = /^OP_SESSION_|^BUNDLE_(?!BUILD__|LOCAL__)\w+__(COM|ORG|NET|IO|DEV)$/;

const HANDLES = wordSet(`GPG_AGENT_INFO GNOME_KEYRING_CONTROL KRB5CCNAME VSCODE_GIT_IPC_HANDLE
  AWS_CONTAINER_CREDENTIALS_RELATIVE_URI AWS_CONTAINER_CREDENTIALS_FULL_URI`);

/** These name the working directory, whatever PWD means at the end of other names. */
const FOLDERS = wordSet("PWD OLDPWD");

const isSecretName = ({ upper, words, value }: Variable): string | false | undefined =>
  !FOLDERS.has(upper) && upper !== "SSH_AUTH_SOCK" && secretByName(words, value);

const partsOf = (text: string): string[] => [...findTokens(text), ...findUrlSecrets(text), ...findPairedSecrets(text)];

function hidesSecret(value: string, depth = 2): boolean {
  return decodings(value).some((text) => {
    const isLogin = /^[\w.@-]{2,80}:[^\s/:]{6,}$/.test(text) && !value.includes("%") && !text.startsWith("sha");
    return isLogin || hasPrivateKey(text) || partsOf(text).length > 0 || (depth > 1 && hidesSecret(text, depth - 1));
  });
}

/** In order: the first that matches gives the class. */
export const DETECTORS: readonly Detector[] = [
  { id: "own-name", class: "own", test: ({ upper }) => OWN.test(upper) && "it is the launcher's own credential" },
  {
    id: "admin-name",
    class: "admin",
    test: (variable) =>
      variable.words.includes("ADMIN") && isSecretName(variable) && "its name marks an admin credential",
  },
  {
    id: "admin-value",
    readsContent: true,
    class: "admin",
    test: ({ value }) => [value, ...decodings(value)].some(hasAdminToken) && "it administers a whole organisation",
  },
  { id: "credential-name", class: "credential", test: isSecretName },
  {
    id: "credential-known",
    class: "credential",
    test: ({ upper, value }) =>
      (KNOWN.has(upper) || (KNOWN_FAMILY.test(upper) && !isUrl(value))) &&
      !isBlank(value) &&
      "it is known to carry secrets",
  },
  {
    id: "credential-private-key",
    readsContent: true,
    class: "credential",
    test: ({ value }) => hasPrivateKey(value) && "its value holds a private key",
  },
  {
    id: "credential-url",
    readsContent: true,
    class: "credential",
    test: ({ value }) => findUrlSecrets(value).length > 0 && "its value is a URL with a password",
  },
  {
    id: "credential-token",
    readsContent: true,
    class: "credential",
    test: ({ value }) => findTokens(value).length > 0 && "its value is shaped like a token",
  },
  {
    id: "credential-webhook",
    class: "credential",
    test: ({ words, value }) => isWebhook(words, value) && "its value is a webhook's secret URL",
  },
  {
    id: "credential-embedded",
    readsContent: true,
    class: "credential",
    test: ({ value }) => findPairedSecrets(value).length > 0 && "its value has a secret inside it",
  },
  {
    id: "credential-encoded",
    readsContent: true,
    class: "credential",
    test: ({ value }) => hidesSecret(value) && "its value decodes to a secret",
  },
  {
    id: "credential-random",
    readsContent: true,
    class: "credential",
    test: ({ words, value }) => isUnexplainedRandom(words, value) && "its value is long and random",
  },
  {
    id: "handle-name",
    class: "handle",
    test: ({ upper, words, value }) => {
      if (isBlank(value)) return false;
      if (upper === "SSH_AUTH_SOCK") return "it grants the use of your ssh keys";
      return (HANDLES.has(upper) || words.at(-1) === "ASKPASS") && "it grants the use of a secret";
    },
  },
];

const PLAIN: Classification = { class: "plain", rule: "plain", reason: "nothing marks it as a secret" };

const NAME_DETECTORS = DETECTORS.filter((detector) => !detector.readsContent);

const CERTAIN_DETECTORS = DETECTORS.filter(({ id, readsContent }) => readsContent && id !== "credential-random");

/** Whoever can read the repository has it already, so it is no leak of this job's. It is still kept from the child. */
const PASTED: Classification = {
  class: "handle",
  rule: "handle-name",
  reason: "it is a contributor's text, with what looks like a secret in it",
};

const hasPastedSecret = ({ words, value }: Variable): boolean =>
  !isTooPlainForSecret(value) &&
  (hasPrivateKey(value) ||
    findTokens(value).length > 0 ||
    [...findUrlSecrets(value), ...findPairedSecrets(value)].some(isGenerated) ||
    isWebhook(words, value));

function detectorsFor({ upper, value }: Variable): readonly Detector[] {
  if (isHarmlessByName(upper, value)) return isTooPlainForSecret(value) ? [] : CERTAIN_DETECTORS;
  return isTooPlainForSecret(value) ? NAME_DETECTORS : DETECTORS;
}

export function classify(name: string, value: string): Classification {
  const variable = { upper: name.toUpperCase(), words: wordsOf(name), value };
  if (isContributorText(variable.upper, variable.words)) return hasPastedSecret(variable) ? PASTED : PLAIN;
  for (const detector of detectorsFor(variable)) {
    const reason = detector.test(variable);
    if (reason) return { class: detector.class, rule: detector.id, reason };
  }
  return PLAIN;
}

const SEVERITY: Record<VariableClass, number> = { plain: 0, handle: 1, credential: 2, admin: 3, own: 4 };

export const holdsSecret = (item: { readonly class: VariableClass }): boolean =>
  SEVERITY[item.class] >= SEVERITY.credential;

/** A credential's value, and each part of it that is a secret by itself, such as the password in a URL. */
export const secretParts = (value: string): string[] => [...new Set([value.trim(), ...partsOf(value)])];

/** `GIT_CONFIG_VALUE_0` is really called whatever `GIT_CONFIG_KEY_0` says, and that key is only a label. */
function meaningfulName(name: string, variables: Variables): string {
  if (!name.startsWith("GIT_CONFIG_")) return name;
  const [, part, index] = /^GIT_CONFIG_(KEY|VALUE)_(\d+)$/.exec(name) ?? [];
  if (part === undefined) return name;
  return (part === "VALUE" && variables.get(`GIT_CONFIG_KEY_${index}`)?.split(".").at(-1)) || "GIT_NAME";
}

interface Original {
  readonly name: string;
  readonly class: VariableClass;
  readonly parts: readonly string[];
}

type Classes = ReadonlyMap<string, Classification>;

function withCopiesMarked(unmarked: Classes, variables: Variables, originals: readonly Original[]): Classes {
  if (originals.length === 0 || variables.size === 0) return unmarked;
  const classes = new Map(unmarked);
  const gravestFirst = originals.toSorted(
    (a, b) => SEVERITY[b.class] - SEVERITY[a.class] || (a.name < b.name ? -1 : 1),
  );
  const originalsIn = copyFinder(gravestFirst.map((owner) => ({ owner, texts: owner.parts })));
  const fitsPlainValue = originals.some(({ parts }) =>
    parts.some((part) => isTooPlainForSecret(part.replace(/:$/, ""))),
  );

  variables.forEach((value, name) => {
    if (!fitsPlainValue && isTooPlainForSecret(value)) return;
    for (const original of [value, ...decodings(value)].flatMap(originalsIn)) {
      if (SEVERITY[original.class] <= SEVERITY[classes.get(name)?.class ?? "plain"]) continue;
      classes.set(name, {
        class: original.class,
        rule: "credential-copy",
        reason: `it holds the value of ${original.name}`,
      });
    }
  });
  return classes;
}

interface Classified {
  /** Before copies are looked for. */
  readonly classes: Classes;
  readonly originals: readonly Original[];
  /** After copies of these originals, and of no others, have been marked. */
  withOwnCopies?: Classes;
}

/** One launch judges the same frozen environment for its plan, its layers and its helpers. */
const cache = new WeakMap<Variables, Classified>();

function classifyEach(variables: Variables): Classified {
  const earlier = cache.get(variables);
  if (earlier) return earlier;
  const classes = new Map<string, Classification>();
  const originals: Original[] = [];
  variables.forEach((value, name) => {
    const found = classify(meaningfulName(name, variables), value);
    classes.set(name, found);
    if (holdsSecret(found))
      originals.push({ name, class: found.class, parts: secretParts(value).filter(isDistinctive) });
  });
  const classified = { classes, originals };
  cache.set(variables, classified);
  return classified;
}

/**
 * Classifies variables together, so that a copy of a credential is as grave as the original.
 * `known` are further variables whose secrets may have been copied into these.
 */
export function classifyAll(variables: Variables, known?: Variables): Classes {
  const own = classifyEach(variables);
  if (known) return withCopiesMarked(own.classes, variables, [...own.originals, ...classifyEach(known).originals]);
  own.withOwnCopies ??= withCopiesMarked(own.classes, variables, own.originals);
  return own.withOwnCopies;
}

export const secretNamesIn = (variables: Variables): string[] =>
  [...classifyAll(variables)].flatMap(([name, classification]) => (holdsSecret(classification) ? name : []));
