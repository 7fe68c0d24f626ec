import { audit } from "./audit";
import { brief, briefAccess } from "./brief";
import { home } from "./home";
import type { Protection } from "./protection";
import { proxy } from "./proxy";
import { grants } from "./proxy/grants";
import { network } from "./proxy/network";
import { sandbox } from "./sandbox";
import { scan } from "./scan";
import { tools } from "./tools";

/**
 * The protections in the order in which they are planned and started. Each sees what the earlier ones contributed.
 *
 * - `briefAccess` is first, so that it completes the profile last: its default follows from the others' traits.
 * - `home` is next, since it changes the most variables and others put files in it.
 * - `grants` comes before those that swap, mask or confine what it binds.
 * - `scan` comes before `tools`, so that a broken scanner is reported before a tool's secret prompts the user.
 * - `network` comes after every protection that binds a secret to hosts, or needs a host or a port.
 * - `tools` comes after `network`, whose proxy the browser uses.
 * - `sandbox` comes after every protection that needs a path inside it.
 * - `brief` comes after every protection that withholds something or has lines for the model.
 * - `audit` contributes nothing to the others.
 */
export const PROTECTIONS: readonly Protection[] = [
  briefAccess,
  home,
  grants,
  proxy,
  scan,
  network,
  tools,
  sandbox,
  brief,
  audit,
];
