// The mask of each secret that this launch has seen.
import { SecretMatcher } from "../../../policy/matcher/matcher";
import { MASK_START } from "./texts";

export interface NamedSecret {
  /** The variable or the file, as the mask shows it. */
  readonly name: string;
  readonly texts: readonly string[];
}

export const maskOf = (label: string): string => `${MASK_START}${label}]`;

/** Without the number that tells secrets of one name apart. */
export const nameIn = (label: string): string => label.replace(/#\d+$/, "");

/** A mask goes into JSON inside JSON, shell commands and settings files, so it holds no quote, space or backslash. */
const plain = (name: string): string => name.replaceAll("\\", "/").replace(/[^\w.~/@:-]/g, "_");

/** A label is made of names and positions only, so it is the same in every launch and says nothing of the value. */
export class MaskRegistry {
  /** A text is never forgotten, since the conversation may still hold it. */
  readonly #labels = new Map<string, string>();
  #matcher: SecretMatcher<string> | undefined;

  /** `present` are all the secrets that exist now. A value that replaces another takes over its label. */
  update(present: readonly NamedSecret[]): void {
    const taken = new Set(present.flatMap(({ texts }) => texts.map((text) => this.#labels.get(text))));
    const counts = new Map<string, number>();
    // A name is a file's key or path, and either can hold another secret.
    const known = new SecretMatcher([{ owner: "_", texts: present.flatMap(({ texts }) => texts) }], "exact");
    for (const secret of present) {
      const name = plain(known.replace(secret.name, String));
      for (const text of secret.texts) {
        if (this.#labels.has(text)) continue;
        let label: string;
        do {
          const count = (counts.get(name) ?? 0) + 1;
          counts.set(name, count);
          label = count === 1 ? name : `${name}#${count}`;
        } while (taken.has(label));
        this.#labels.set(text, label);
        this.#matcher = undefined;
      }
    }
  }

  labelOf(text: string): string | undefined {
    return this.#labels.get(text);
  }

  /** Reports each match by its label. */
  get matcher(): SecretMatcher<string> {
    this.#matcher ??= new SecretMatcher([...this.#labels].map(([text, owner]) => ({ owner, texts: [text] })));
    return this.#matcher;
  }
}
