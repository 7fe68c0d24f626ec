import { tilde } from "../../base/host";
import { printable } from "../../base/text";
import type { LaunchOptions } from "../../config/options";
import { loadConfiguration, selectProfile, unapproved } from "../../launch/profile";
import { maskerFor } from "../../policy/detect/mask";
import { BUILT_IN, settingsOf, sourceOf } from "../../policy/profile";
import { flatten, sanitised } from "../../report/settings";
import { section } from "../../report/style";
import { fold, print, table, toJson } from "../../report/text";
import { readHost } from "../../system/host";
import { warn } from "../../system/messages";

export async function show(asked: string | undefined, options: LaunchOptions & { json?: boolean }): Promise<void> {
  const host = readHost();
  const configuration = await loadConfiguration(host, options);
  const { profile } = selectProfile(host, { ...options, profile: asked ?? options.profile }, configuration);
  const { name } = profile;
  const { description, ...rest } = settingsOf(profile);
  const settings = flatten(rest).flatMap(([key, raw]) => {
    const value = sanitised(key, raw);
    const source = sourceOf(profile, key);
    if (!Array.isArray(value)) return { key, value, source };
    // A list can have an effect although it is empty, as network.allow has.
    if (value.length === 0 && source !== BUILT_IN) return { key, value: "(empty)", source };
    return value.map((entry) => ({ key, value: entry, source: sourceOf(profile, `${key}.${entry}`) }));
  });

  const mask = maskerFor(host.env);
  const { project, root } = configuration;
  if (project && project.approval !== "approved") warn(unapproved(project).message);
  if (options.json) return print([mask(toJson({ version: 1, name, description, root, settings }))]);
  const originOf = ({ source }: (typeof settings)[number]): string => tilde(host, source.replace(/: .*/, ""));
  const sections = [...new Set(settings.map(originOf))].flatMap((origin) => {
    const own = settings.filter((it) => originOf(it) === origin && it.value !== "");
    return section(printable(`From ${origin}`), table(own.map(({ key, value }) => [key, String(value)])));
  });
  print([fold(description ? `${name}: ${description}` : name, 0), ...sections].map(mask));
}
