import { audit } from "./audit";
import { home } from "./home";
import type { Protection } from "./protection";
import { proxy } from "./proxy";
import { sandbox } from "./sandbox";
import { scan } from "./scan";
import { tools } from "./tools";

/**
 * The protections in the order in which they are planned and started. Each sees what the earlier ones contributed.
 *
 * - `home` is first, since it changes the most variables and others put files in it.
 * - `scan` comes before `tools`, so that a broken scanner is reported before a tool's secret prompts the user.
 * - `sandbox` comes after every protection that needs a path inside it.
 * - `audit` contributes nothing to the others.
 */
export const PROTECTIONS: readonly Protection[] = [home, proxy, scan, tools, sandbox, audit];
