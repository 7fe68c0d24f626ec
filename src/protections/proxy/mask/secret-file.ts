// One file that secrets come from: what it holds, and how to put them back if their masks are written into it.

import { chmodSync, type Stats, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { type FileSecret, secretsInFile } from "../../../credentials/content";
import { LARGEST_FILE } from "../../../credentials/file";
import { statOf, tryReadBytes, writeAtomically } from "../../../system/files";
import { decodeText, decodeVerbatim, encodeVerbatim } from "../../../system/text";
import { holdsInPlace, identityOf } from "./read-in-place";
import type { MaskRegistry, NamedSecret } from "./registry";
import { MASK, Originals } from "./restore";
import { textsToMask } from "./texts";

const stampOf = (stats: Stats | undefined): string =>
  `${stats?.ino} ${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`;

/** A file that decoding would change, such as one in Latin-1, is handled byte for byte. */
const decodesIntact = (bytes: Buffer): boolean => encodeVerbatim(bytes, decodeVerbatim(bytes)).equals(bytes);

const searchable = (bytes: Buffer): Buffer => (decodesIntact(bytes) ? Buffer.from(decodeVerbatim(bytes)) : bytes);

export interface FileRole {
  /** How masks name the secret that the file has under `key`. */
  nameOf(key: string | undefined): string;
  /** The profile names it as a secret's source. */
  readonly isOneSecret: boolean;
  /** It appeared after the model was first sent a request, so any mask in it may be the model's. */
  readonly isNew: boolean;
}

export class SecretFile {
  secrets: readonly NamedSecret[] = [];
  readonly #originals = new Originals();
  readonly #folder: string;
  #firstMasks: readonly string[] | undefined;
  #stamp = "";
  #bytes: Buffer = Buffer.alloc(0);

  /** `path` holds no link. `foundAs` is the path that says which format it has. */
  constructor(
    readonly path: string,
    readonly foundAs: string,
    readonly role: FileRole,
  ) {
    this.#folder = identityOf(statOf(dirname(path)));
  }

  /** Whether it has changed. */
  reread(): boolean {
    const stamp = stampOf(statOf(this.path));
    if (stamp === this.#stamp) return false;
    this.#stamp = stamp;
    this.#bytes = tryReadBytes(this.path, LARGEST_FILE) ?? Buffer.alloc(0);
    this.#firstMasks ??= this.role.isNew ? [] : this.#masks();
    this.secrets = this.#secretsIn(decodeText(this.#bytes))
      .map(({ name, value }) => ({
        name: this.role.nameOf(name?.includes(value) ? undefined : name),
        texts: textsToMask(value),
      }))
      .filter(({ texts }) => texts.length > 0);
    return true;
  }

  #secretsIn(text: string): FileSecret[] {
    return this.role.isOneSecret ? [{ name: undefined, value: text.trim() }] : secretsInFile(this.foundAs, text);
  }

  /** Notes how the file spells each secret, once the registry knows them. */
  rememberOriginals(registry: MaskRegistry): void {
    const texts = this.secrets.flatMap((secret) => secret.texts);
    if (texts.length > 0) this.#originals.remember(searchable(this.#bytes), texts, registry);
  }

  /** The masks that have been written into it since it was first read. */
  get newMasks(): string[] {
    return this.#masks().filter((mask) => !this.#firstMasks?.includes(mask));
  }

  get hasMask(): boolean {
    return this.#masks().length > 0;
  }

  #masks(): string[] {
    return [...new Set(searchable(this.#bytes).toString("latin1").match(MASK))];
  }

  /** False once another folder has been put in the place of the one that the secrets were read from. */
  get isInSameFolder(): boolean {
    return identityOf(statOf(dirname(this.path))) === this.#folder;
  }

  /** False if what was last read came through a link, or from another folder. */
  get wasReadInPlace(): boolean {
    return holdsInPlace(this.path, this.#folder, this.#bytes);
  }

  /** Writes the file with its own secrets in place of their masks, and gives their labels. */
  restore(): string[] {
    const { bytes, labels } = this.#originals.restore(searchable(this.#bytes));
    const stats = statOf(this.path);
    // If it is being written again, the next look will find it changed.
    if (labels.length === 0 || !stats || stampOf(stats) !== this.#stamp) return [];
    const content = decodesIntact(this.#bytes) ? encodeVerbatim(this.#bytes, bytes.toString()) : bytes;
    // A new file would lose the other links and the owner.
    if (stats.nlink > 1 || stats.uid !== (process.getuid?.() ?? stats.uid)) writeFileSync(this.path, content);
    else {
      writeAtomically(this.path, content);
      chmodSync(this.path, stats.mode);
    }
    return labels;
  }
}
