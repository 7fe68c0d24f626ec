import { errorCode, UserError } from "../../base/errors";
import { warn } from "../../system/messages";
import type { AuditEvent, Recorder } from "../events";
import { appendEvent } from "./append";
import { auditFolder } from "./layout";
import type { AuditSettings } from "./settings";

/** Writes one launch's events to the audit log, as strictly as its profile asks. */
export class AuditRecorder implements Recorder {
  readonly #mode: AuditSettings["audit"];
  readonly #folder: string;
  readonly #launchId: string;
  #hasWarned = false;

  constructor({ audit }: AuditSettings, stateFolder: string, launchId: string) {
    this.#mode = audit;
    this.#folder = auditFolder(stateFolder);
    this.#launchId = launchId;
  }

  attempt(event: AuditEvent): void {
    const isDurable = this.#mode === "required";
    // A gated mutation acts with the user's credentials, so it needs its record whenever there is a log.
    this.#append(event, { isRequired: isDurable || event.event === "call", isDurable });
  }

  note(event: AuditEvent): void {
    this.#append(event, { isRequired: false, isDurable: false });
  }

  #append(event: AuditEvent, { isRequired, isDurable }: { isRequired: boolean; isDurable: boolean }): void {
    if (this.#mode === "off") return;
    try {
      appendEvent(this.#folder, { launch: this.#launchId, ...event }, isDurable);
    } catch (error) {
      const { message, remedy } =
        error instanceof UserError ? error : new UserError(`cannot write the audit log (${errorCode(error)}).`, "");
      if (isRequired) throw new UserError(`AUDIT_UNAVAILABLE: ${message}`, remedy);
      if (!this.#hasWarned) warn(`this is not logged: ${message} ${remedy}`);
      this.#hasWarned = true;
    }
  }
}
