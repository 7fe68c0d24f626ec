import { lstatSync, readdirSync, statSync } from "node:fs";
import { sep } from "node:path";
import { errorCode } from "../../base/errors";

export interface Entry {
  /** Bytes, since a name need not be UTF-8. */
  readonly path: Buffer;
  readonly kind: "file" | "folder" | "link" | "special" | "unreadable";
  readonly error?: string;
}

/** Everything at and under `root`. Only the root is followed if it is a link, so no loop can form. */
export function* walk(root: string): Generator<Entry> {
  const first = Buffer.from(root);
  const pending = [first];
  for (let path = pending.pop(); path; path = pending.pop()) {
    try {
      const stats = path === first ? statSync(path) : lstatSync(path);
      if (stats.isDirectory()) {
        const folder = path === first && root.endsWith(sep) ? path : Buffer.concat([path, Buffer.from(sep)]);
        const names = readdirSync(path, "buffer").sort(Buffer.compare).reverse();
        for (const name of names) pending.push(Buffer.concat([folder, name]));
        yield { path, kind: "folder" };
      } else if (stats.isSymbolicLink()) yield { path, kind: "link" };
      else yield { path, kind: stats.isFile() ? "file" : "special" };
    } catch (error) {
      yield { path, kind: "unreadable", error: errorCode(error) };
    }
  }
}
