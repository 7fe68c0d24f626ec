/**
 * What a file holds:
 * - `secret`: nothing but credentials.
 * - `settings`: settings, perhaps with credentials among them.
 * - `shell`: as `settings`, in a shell's language.
 *
 * What a folder is:
 * - `private`: never shown under the guard, whatever it holds. A file can be private too.
 * - `unrelated`: no build needs it, so it is left out. A link or PATH can still show a part of it.
 * - `toolchain`: installed programs and downloaded packages. Only its settings are searched.
 * - `scripts`: the user's own settings and scripts. A file there is shown without its secrets.
 *
 * `transcripts` is a file or a folder in which an agent records what it was shown. `envgate leaks` searches these.
 */
export type PlaceKind =
  "secret" | "settings" | "shell" | "private" | "unrelated" | "toolchain" | "scripts" | "transcripts";

/**
 * `folder` starts with `~`, with `$CONFIG` or `$DATA` for the platform's folders such as ~/.config and ~/.local/share,
 * or is `**` for any folder. `names` are separated by white space. In a file's name, `*` is any text and `?` a space.
 */
export type Place = readonly [kind: PlaceKind, folder: string, names: string];
