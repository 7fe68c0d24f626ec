export type Status = "pass" | "warn" | "fail" | "skip";

/** One thing that a check found. Names and places only, never a value. */
export interface Finding {
  readonly message: string;
  /** An absolute path. */
  readonly file?: string;
  readonly line?: number;
  readonly variable?: string;
}

/** A row of the doctor's report. */
export interface Check {
  readonly id: string;
  readonly status: Status;
  readonly summary: string;
  /** Empty when there is nothing to mend. */
  readonly remedy: string;
  readonly findings: readonly Finding[];
}

export interface DoctorReport {
  readonly checks: readonly Check[];
  /** Where relative locations start: the repository's root, else the working directory. */
  readonly root: string;
  /** The file that stands for a finding with no place of its own: the configuration in use, if there is one. */
  readonly configFile: string | undefined;
  /** Whether a warning fails the run. */
  readonly warningsFail: boolean;
}

export type Verdict = Omit<Check, "id">;

const verdict =
  (status: Status) =>
  (summary: string, remedy = "", findings: readonly Finding[] = []): Verdict => ({ status, summary, remedy, findings });

export const passed = verdict("pass");
export const warned = verdict("warn");
export const failed = verdict("fail");
export const skipped = verdict("skip");
