import { ALLOW_SOURCE } from "../../../allow/layer";
import { UserError } from "../../../base/errors";
import type { Profile } from "../../../policy/profile";

/** A grant that `envgate allow` stored is on no command line and in no file of the user's, so its error says how to end it. */
export function withRemoval<Failure>({ sources }: Profile, grant: string, error: Failure): Failure | UserError {
  if (!(error instanceof UserError) || sources.get(`grants.${grant}`) !== ALLOW_SOURCE) return error;
  return new UserError(error.message, `${error.remedy} To go without the grant: envgate allow --remove ${grant}`);
}
