// A transcript has what the agent read. The audit log tells whether the mask kept that from the model.
import { basename } from "node:path";
import { orUndefined } from "../../base/errors";
import type { Host } from "../../base/host";
import { stateFolder } from "../../config/locations";
import { auditFolder } from "../../protections/audit/layout";
import { queryLog } from "../../protections/audit/query";
import { names } from "../../protections/audit/report";
import { plainName } from "../../protections/proxy/mask/labels";
import { guessedShapeOf, type Target } from "../targets/target";

/** A transcript's times are cut to seconds, and an agent may write its last record as envgate logs the exit. */
const SLACK_MS = 1000;

interface MaskedLaunch {
  readonly agent: string | null;
  readonly folder: string;
  readonly start: number;
  end: number;
  /** The names and the shapes of what it masked. */
  readonly names: string[];
}

/** When an agent had a secret, and in which working directory if the transcript says. */
export interface Moment {
  readonly time: number;
  readonly folder: string | undefined;
}

function isNameOf(target: Target, logged: string): boolean {
  const inFiles = target.files.flatMap(({ real, key }) => (key ? `${basename(real)}:${key}` : basename(real)));
  const keys = target.files.flatMap(({ key }) => key ?? []);
  const whole = [...target.variables, ...keys, guessedShapeOf(target) ?? []].flat();
  const isEnding = (name: string): boolean => `/${logged}`.endsWith(`/${plainName(name)}`);
  return whole.map(plainName).includes(logged) || inFiles.some(isEnding);
}

export class MaskHistory {
  readonly #launches = new Map<string | null, MaskedLaunch>();

  /** With no readable log, nothing counts as masked. */
  constructor(host: Host) {
    orUndefined(() =>
      queryLog(auditFolder(stateFolder(host)), {}, (record) => {
        const time = Date.parse(record.time);
        if (record.event === "launch") {
          const { agent, folder } = record;
          this.#launches.set(record.launch, { agent, folder, start: time, end: time, names: [] });
        }
        const launch = this.#launches.get(record.launch);
        if (launch) launch.end = time;
        if (record.event === "mask") launch?.names.push(...names(record.names), ...names(record.shapes));
      }),
    );
  }

  /** At how many of these moments a launch of that agent was running that masked the secret. */
  share(target: Target, agent: string, moments: readonly Moment[]): "always" | "sometimes" | "never" {
    const launches = [...this.#launches.values()].filter(
      (launch) => launch.agent === agent && launch.names.some((name) => isNameOf(target, name)),
    );
    const isCovered = ({ time, folder }: Moment): boolean =>
      launches.some(
        (it) => (folder ?? it.folder) === it.folder && time >= it.start - SLACK_MS && time <= it.end + SLACK_MS,
      );
    if (moments.every(isCovered)) return "always";
    return moments.some(isCovered) ? "sometimes" : "never";
  }
}
