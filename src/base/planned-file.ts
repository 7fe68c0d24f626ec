export interface PlannedFile {
  readonly path: string;
  /** Takes what is there, since a persistent home keeps what the agent wrote. */
  readonly content: (existing: string | undefined) => string;
}

const [BEGIN, END] = ["# envgate rewrites the lines from here\n", "# to here at each launch\n"];

/** Replaces envgate's part of a file, and keeps what was added after it in a persistent home. */
export function withBlock(existing: string, block: string): string {
  const end = existing.lastIndexOf(`\n${END}`);
  return BEGIN + block + END + (end < 0 ? existing : existing.slice(end + 1 + END.length));
}
