// A secret to search for, and where it is kept.
import { revealingTexts } from "../../policy/detect/secret-parts";
import { hasPrivateKey, shapeOfText } from "../../policy/detect/tokens";
import { isDistinctive } from "../../policy/detect/value-shape";
import { isWordLike, textsToMask } from "../../protections/proxy/mask/texts";

/** A file of the inventory that holds the secret. */
export interface SecretFile {
  readonly real: string;
  /** The variable that points at the file, or else its path for people to read. */
  readonly label: string;
  readonly key: string | undefined;
  /** The report calls the secret by its key, and not by the label. */
  readonly isNamedByKey: boolean;
  /** Whether its name or place says that it is meant for secrets, only suggests that, or does neither. */
  readonly role: "store" | "likely" | "other";
  readonly isCommitted: boolean;
  /** The secret is the login that a CI runner put in a remote's URL. */
  readonly isRunnersLogin: boolean;
}

export interface Target {
  /** The variables that have it as their value, or in it. */
  readonly variables: string[];
  readonly files: SecretFile[];
  /** Each gives the secret away, in any spelling. */
  readonly texts: string[];
  /** Each could be an ordinary word, and so counts only where it stands as a secret does. */
  readonly words: string[];
  /** For a secret that was known only by its shape, a name such as `github-token`. */
  readonly shape?: string;
}

const nameInFile = ({ label, key, isNamedByKey }: SecretFile): string => (isNamedByKey && key) || label;

/** The file that the report names. A store is the likelier source of a secret that is in several. */
export const mainFileOf = ({ files }: Target): SecretFile | undefined =>
  files.find(({ role }) => role === "store") ?? files[0];

/** What `--ignore` takes, and what a finding's `variable` is. A name from a file may itself hold a secret. */
export function namesOf(target: Target): string[] {
  const file = mainFileOf(target);
  if (target.variables.length > 0) return target.variables;
  return [guessedShapeOf(target) ?? (file ? nameInFile(file) : "")];
}

export const shapeOf = ({ shape, texts }: Target): string | undefined => shape ?? shapeOfText(texts[0] ?? "");

/** Nothing but its looks says that it is a credential: no variable has it, and no file that is meant for secrets. */
export const isGuessed = ({ variables, files }: Target): boolean =>
  variables.length === 0 && files.every(({ role }) => role === "other");

/** The shape that the report calls a secret by, where it has no name of its own. */
export const guessedShapeOf = (target: Target): string | undefined => (isGuessed(target) ? shapeOf(target) : undefined);

export type Texts = Pick<Target, "texts" | "words">;

/** The parts of a value that are searched for. */
export function textsOf(value: string): Texts {
  // The first line of a key is the same in many keys, and only `revealingTexts` leaves it out.
  const all = hasPrivateKey(value) ? revealingTexts(value) : textsToMask(value);
  const isWord = (text: string): boolean => isWordLike(text) || !isDistinctive(text);
  return { texts: all.filter((text) => !isWord(text)), words: all.filter(isWord) };
}

function addMissing<Item>(list: Item[], items: readonly Item[]): void {
  for (const item of items) if (!list.includes(item)) list.push(item);
}

/** Makes one target of a secret that is kept in several places. */
export class TargetList {
  readonly all: Target[] = [];
  readonly #byText = new Map<string, Target[]>();

  #add({ texts, words }: Texts): Target {
    const target: Target = { variables: [], files: [], texts: [], words: [] };
    this.all.push(target);
    this.#extend(target, { texts, words });
    return target;
  }

  #extend(target: Target, { texts, words }: Texts): void {
    addMissing(target.texts, texts);
    addMissing(target.words, words);
    for (const text of [...texts, ...words]) {
      if (!this.#byText.has(text)) this.#byText.set(text, []);
      addMissing(this.#byText.get(text) ?? [], [target]);
    }
  }

  #having(texts: readonly string[]): Target[] {
    return [...new Set(texts.flatMap((text) => this.#byText.get(text) ?? []))];
  }

  /** A variable that only contains another's value stays apart, so that each can be ignored by itself. */
  addVariable(name: string, sought: Texts): void {
    const all = [...sought.texts, ...sought.words];
    if (all.length === 0) return;
    const isSame = ({ texts, words }: Target): boolean => String([...texts, ...words]) === String(all);
    addMissing((this.#having(all).find(isSame) ?? this.#add(sought)).variables, [name]);
  }

  addFile(file: SecretFile, { texts, words }: Texts): void {
    if (texts.length + words.length === 0) return;
    const [first = this.#add({ texts, words }), ...others] = this.#having([...texts, ...words]);
    const isNew = (text: string): boolean => !this.#byText.has(text);
    this.#extend(first, { texts: texts.filter(isNew), words: words.filter(isNew) });
    for (const { files } of [first, ...others]) if (!files.some(({ real }) => real === file.real)) files.push(file);
  }
}
