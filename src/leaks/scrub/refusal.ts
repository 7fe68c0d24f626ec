/** A file that a scrub leaves as it is. The message says why, and never quotes the file. */
export class CannotScrub extends Error {}

export const DAMAGED = "it is damaged; mend it or delete it";
