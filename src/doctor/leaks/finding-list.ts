import type { Finding } from "../../report/check";

const MOST_FINDINGS = 100;

/** Counts every finding, and keeps the first few, and the first for each variable. */
export class FindingList {
  readonly kept: Finding[] = [];
  readonly variables = new Set<string>();
  total = 0;

  add(variable: string | undefined, describe: () => Finding): void {
    const isNew = variable !== undefined && !this.variables.has(variable);
    if (isNew) this.variables.add(variable);
    if (++this.total <= MOST_FINDINGS || isNew) this.kept.push(describe());
  }

  list(): Finding[] {
    const rest = this.total - this.kept.length;
    return rest > 0 ? [...this.kept, { message: `and ${rest} more` }] : this.kept;
  }
}
