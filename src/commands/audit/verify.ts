import { tilde } from "../../base/host";
import { stateFolder } from "../../config/locations";
import { ARCHIVE_REMEDY } from "../../protections/audit/break";
import { auditFolder } from "../../protections/audit/layout";
import { intactSummary } from "../../protections/audit/report";
import { verifyLog } from "../../protections/audit/verify";
import { fold, print, toJson } from "../../report/text";
import { readHost } from "../../system/host";

export async function verify(options: { json?: boolean }): Promise<void> {
  const host = readHost();
  const { broken, ...found } = verifyLog(auditFolder(stateFolder(host)));
  if (broken) process.exitCode = 1;
  if (options.json) return print([toJson({ version: 1, ok: !broken, ...found, break: broken ?? null })]);

  const summary = intactSummary(found);
  const [headline, ...notes] = broken
    ? [
        `The audit log is broken: ${broken.reason}.`,
        broken.file && `See line ${broken.line} of ${tilde(host, broken.file)}`,
        ARCHIVE_REMEDY,
      ]
    : [
        `${summary.charAt(0).toUpperCase()}${summary.slice(1)}.`,
        found.hash && `Last hash: ${found.hash}`,
        found.tornBytes > 0 && "The last line is unfinished. The next append will repair it.",
      ];
  print([fold(headline, 0), ...notes.flatMap((note) => (note ? [`  ${fold(note, 2)}`] : []))]);
}
