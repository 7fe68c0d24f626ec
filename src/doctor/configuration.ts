import { literals, permissions } from "./configuration/exposure";
import { paths, programs } from "./configuration/presence";
import { approval, files, profiles, script } from "./configuration/validity";

export const CONFIGURATION_CHECKS = [files, profiles, paths, programs, script, approval, literals, permissions];
