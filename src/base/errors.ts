/** A failure that the user can mend. Its text is built from names and places, never from values. */
export class UserError extends Error {
  override readonly name = "UserError";

  constructor(
    message: string,
    readonly remedy: string,
    /** Set only where the command's usual failure code would be wrong. */
    readonly exitCode?: number,
  ) {
    super(message);
  }
}

/** The `ENOENT` of a system error. A library's own message may quote a secret, so only this is shown. */
export function errorCode(error: unknown): string {
  if (!(error instanceof Error)) return "unknown error";
  return "code" in error && typeof error.code === "string" ? error.code : error.name;
}

/** A system error as `WHAT (ENOENT).` An error that already has its cause and remedy is kept. */
export const toUserError = (error: unknown, what: string, remedy: string): UserError =>
  error instanceof UserError ? error : new UserError(`${what} (${errorCode(error)}).`, remedy);

/** Undefined if `attempt` throws. For where the cause does not matter, or its message could quote a secret. */
export function orUndefined<Result>(attempt: () => Result): Result | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}
