// `explain PATH`, `explain HOST` and `explain PORT`: whether the command reaches it, and how to change that.
import { style } from "./style";
import { fold, table } from "./text";

export interface Place {
  readonly kind: "path" | "host" | "port";
  /** A path is absolute, and holds no link. */
  readonly value: string;
}

export interface PlaceAnswer {
  readonly state: "hidden" | "redacted" | "read-only" | "not saved" | "writable" | "readable" | "reachable" | "refused";
  readonly reason: string;
  /** The flags with which `envgate allow` would give more. Undefined if it would not. */
  readonly allowFlags?: readonly string[] | undefined;
}

export interface AskedPlace extends Place, Omit<PlaceAnswer, "allowFlags"> {
  /** As the user wrote it. */
  readonly name: string;
  readonly remedy: string | null;
  readonly notes: readonly string[];
}

export const placeDetails = (places: readonly AskedPlace[]): string[] =>
  places.flatMap(({ name, state, reason, remedy, notes }) => [
    "",
    style.bold(fold(`${name} is ${state}.`, 0)),
    ...table([["why", reason], ...notes.map((note) => ["note", note]), ...(remedy ? [["to allow it", remedy]] : [])]),
  ]);
