import { toUserError, UserError } from "../../base/errors";
import { warn } from "../../system/messages";
import type { AuditEvent, Recorder } from "../events";
import { appendEvent } from "./append";
import { auditFolder } from "./layout";
import type { AuditSettings } from "./settings";

/** Writes one launch's events to the audit log, as strictly as its profile asks. */
export class AuditRecorder implements Recorder {
  #hasWarned = false;

  constructor(
    private readonly settings: AuditSettings,
    private readonly stateFolder: string,
    private readonly launchId: string,
  ) {}

  attempt(event: AuditEvent): void {
    const isDurable = this.settings.audit === "required";
    // A gated mutation acts with the user's credentials, so it needs its record whenever there is a log.
    this.#append(event, { isRequired: isDurable || event.event === "call", isDurable });
  }

  note(event: AuditEvent): void {
    this.#append(event, { isRequired: false, isDurable: false });
  }

  #append(event: AuditEvent, { isRequired, isDurable }: { isRequired: boolean; isDurable: boolean }): void {
    if (this.settings.audit === "off") return;
    try {
      appendEvent(auditFolder(this.stateFolder), { launch: this.launchId, ...event }, isDurable);
    } catch (error) {
      const { message, remedy } = toUserError(error, "cannot write the audit log", "");
      if (isRequired) throw new UserError(`AUDIT_UNAVAILABLE: ${message}`, remedy);
      if (!this.#hasWarned) warn(`this is not logged: ${message} ${remedy}`);
      this.#hasWarned = true;
    }
  }
}
