// Settings that Chromium takes only from its profile.
import { join } from "node:path";
import { withChanges } from "../../../agents/shared/settings-formats";
import { parseJson } from "../../../base/data";
import { wordSet } from "../../../base/glob";
import { tryReadText, writeAtomically } from "../../../system/files";

const BLOCK = 2;
const NEVER_PREDICT = 2;

const PERMISSIONS = wordSet(`
  geolocation notifications clipboard media_stream_camera media_stream_mic midi_sysex sensors
  usb_guard serial_guard hid_guard bluetooth_guard file_system_read_guard file_system_write_guard
`);

const PREFERENCES: Readonly<Record<string, boolean | number>> = {
  // Disables both ways past a certificate warning: its link and its typed bypass phrase.
  "ssl.error_override_allowed": false,
  // A saved password or card would be filled into a page that the agent reads.
  credentials_enable_service: false,
  "autofill.credit_card_enabled": false,
  "autofill.profile_enabled": false,
  // These would ask Google's servers.
  "net.network_prediction_options": NEVER_PREDICT,
  "alternate_error_pages.enabled": false,
  "search.suggest_enabled": false,
  "translate.enabled": false,
  "signin.allowed_on_next_startup": false,
  ...Object.fromEntries([...PERMISSIONS].map((name) => [`profile.default_content_setting_values.${name}`, BLOCK])),
};

/** Writes only what differs, so the profile of a browser that another launch is running is left alone. */
export function writePreferences(profile: string): void {
  const file = join(profile, "Default", "Preferences");
  const present = parseJson(tryReadText(file) ?? "");
  const changes = Object.entries(PREFERENCES).map(([name, value]) => ({ keys: name.split("."), value }));
  const wanted = withChanges(present, changes);
  if (JSON.stringify(wanted) !== JSON.stringify(present)) writeAtomically(file, JSON.stringify(wanted));
}
