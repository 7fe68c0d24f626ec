export type PlaceKind = "secret" | "settings" | "private" | "unrelated" | "toolchain" | "scripts";

/** `folder` starts with `~`, `$CONFIG`, `$DATA` or `**`. `names` are separated by white space, and may hold `*`. */
export type Place = readonly [kind: PlaceKind, folder: string, names: string];
