// What the user has told the doctor to accept, by flags and by `[doctor]` in the configuration.
import { UserError } from "../base/errors";
import { matchesGlob } from "../base/glob";
import { type Host, nameKey } from "../base/host";
import { didYouMean } from "../base/spelling";
import { listOf } from "../base/text";
import type { DoctorSettings } from "../config/file";
import type { Configuration } from "../config/load";
import { ACCEPTED_ROW, type Check, passed } from "../report/check";

export interface Acceptance extends DoctorSettings {
  /** Undefined for the flags. */
  readonly file?: string;
}

/** A project's file counts only once it is approved, or it could hide its own findings. */
export const acceptedByFiles = ({ files, project }: Configuration): Required<Acceptance>[] =>
  files
    .filter((file) => file !== project || project.approval === "approved")
    .flatMap(({ path, doctor }) => (doctor ? { ...doctor, file: path } : []));

export const coversVariable = ({ platform }: Host, pattern: string, name: string): boolean =>
  matchesGlob(nameKey(platform, pattern), nameKey(platform, name));

/** A pattern names checks, or groups of them. */
export const coversCheck = (pattern: string, id: string): boolean =>
  matchesGlob(pattern, id) || matchesGlob(`${pattern}.*`, id);

export function unknownCheckIn({ skip, file }: Acceptance, ids: readonly string[]): UserError | undefined {
  const unknown = skip.find((pattern) => !ids.some((id) => coversCheck(pattern, id)));
  if (unknown === undefined) return undefined;
  const place = file ? `${file}: doctor.skip: ` : "";
  return new UserError(
    `${place}there is no check "${unknown}".${didYouMean(unknown, ids)}`,
    "docs/doctor.md lists them.",
  );
}

export const sourceOfSkip = ({ file }: Acceptance): string => (file ? `by [doctor] in ${file}` : "with --skip");

/** A glob is followed by the present variables that it covers. */
function withMatches(host: Host, pattern: string): string {
  const names = [...host.env.keys()].filter((name) => name !== pattern && coversVariable(host, pattern, name));
  return names.length > 0 ? `${pattern} (${listOf(names.sort())})` : pattern;
}

/** Undefined if nothing was accepted. `--skip` is left out, since it is on the command line and in its check's row. */
export function acceptedRow(host: Host, accepted: readonly Acceptance[]): Check | undefined {
  const parts = accepted.flatMap(({ ignore, skip, file }) => {
    const names = ignore.map((pattern) => withMatches(host, pattern)).join(", ");
    const source = file ? `by [doctor] in ${file}` : "with --ignore";
    return [
      names && `accepted ${source}: ${names}`,
      file && skip.length > 0 && `skipped ${source}: ${skip.join(", ")}`,
    ];
  });
  const summary = parts.filter(Boolean).join("; ");
  return summary ? { id: ACCEPTED_ROW, ...passed(summary) } : undefined;
}
