export type Status = "pass" | "warn" | "fail" | "skip";

/** One agent's transcripts that hold a secret. */
export interface SeenBy {
  readonly agent: string;
  /** How many records hold it. */
  readonly count: number;
  readonly files: number;
  /** In ISO 8601. */
  readonly first: string;
  readonly last: string;
  /** At how many of those times the audit log shows that the mask kept it from the model. */
  readonly masked: "always" | "sometimes" | "never";
}

/** One thing that a check found. Names and places only, never a value. */
export interface Finding {
  readonly message: string;
  /** An absolute path. */
  readonly file?: string;
  readonly line?: number;
  readonly variable?: string;
  /** For a secret that the sweep of transcripts found. */
  readonly secret?: { readonly title: string; readonly keptIn: readonly string[]; readonly seenBy: readonly SeenBy[] };
}

/** A row of the doctor's report. */
export interface Check {
  readonly id: string;
  readonly status: Status;
  readonly summary: string;
  /** Empty when there is nothing to mend. Any lines after the first are meant to be copied as they are. */
  readonly remedy: string;
  readonly findings: readonly Finding[];
}

/** The id of the row that lists what was accepted. Every format shows it, though it passes. */
export const ACCEPTED_ROW = "ignored";

export interface DoctorReport {
  readonly checks: readonly Check[];
  /** Where relative locations start: the repository's root, else the working directory. */
  readonly root: string;
  /** The file that stands for a finding with no place of its own: the configuration in use, if there is one. */
  readonly configFile: string | undefined;
  /** A file that exists, for a format that needs a place where there is no configuration. */
  readonly standIn: string;
  /** Whether a warning fails the run. */
  readonly warningsFail: boolean;
}

/** Launch options, by commander's names for them. A list adds to the one that was given. */
export type RunChanges = Readonly<Record<string, string | boolean | readonly string[] | undefined>>;

export interface Verdict extends Omit<Check, "id"> {
  /** The remedy ends with the `envgate run` that was asked about, changed in this way. */
  readonly runWith?: RunChanges;
  /** The withheld variables that would mend it too, where the remedy names a safer way. */
  readonly lacks?: readonly string[];
  /** It is about convenience and not about a leak, so it never decides the exit code. */
  readonly isAdvice?: boolean;
}

export const withRun = (verdict: Verdict, runWith: RunChanges): Verdict => ({ ...verdict, runWith });

export const asAdvice = (verdict: Verdict): Verdict => ({ ...verdict, isAdvice: true });

const verdict =
  (status: Status) =>
  (summary: string, remedy = "", findings: readonly Finding[] = []): Verdict => ({ status, summary, remedy, findings });

export const passed = verdict("pass");
export const warned = verdict("warn");
export const failed = verdict("fail");
export const skipped = verdict("skip");
