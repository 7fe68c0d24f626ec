export interface PlannedFile {
  readonly path: string;
  readonly isProgram?: boolean;
  /** How the text stands for the file's bytes, if it is binary. */
  readonly encoding?: "base64";
  /** Takes what is there, since a persistent home keeps what the agent wrote. */
  readonly content: (existing: string | undefined) => string;
}

export const BLOCK_BEGIN = "# envgate rewrites the lines from here\n";
export const BLOCK_END = "# to here at each launch\n";

/** Replaces envgate's part of a file, and keeps what was added after it in a persistent home. */
export function withBlock(existing: string, block: string): string {
  const end = existing.lastIndexOf(`\n${BLOCK_END}`);
  return BLOCK_BEGIN + block + BLOCK_END + (end < 0 ? existing : existing.slice(end + 1 + BLOCK_END.length));
}
