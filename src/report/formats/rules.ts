// What a SARIF viewer shows about a check, apart from any one finding.

export interface RuleText {
  readonly title: string;
  readonly help: string;
  /** From 0 to 10. Code scanning counts a result as a security alert only if its rule has one. */
  readonly severity?: string;
}

/** By a check's id, or else by its group. */
const RULES: Readonly<Record<string, RuleText>> = {
  "leak.artefacts": {
    title: "A credential may be in the files that the job produced",
    help: "Rotate each credential that was found, and keep the files from being published.",
    severity: "9.0",
  },
  leak: {
    title: "An agent would get a credential that nobody granted it",
    help: "Keep the credential out of the agent's step, or grant it by its exact name.",
    severity: "8.0",
  },
  "bypass.runner": {
    title: "An agent can steer the job's later steps",
    help: "Run the agent under the guard, or make its step the last of the job.",
    severity: "6.0",
  },
  bypass: {
    title: "A file or a setting gives an agent a way round the filter",
    help: "Remove the file or the setting that the finding names, or run the agent under the guard.",
    severity: "5.0",
  },
  "config.literals": {
    title: "A credential is written in envgate's configuration",
    help: "Rotate it, and name its source under secrets.",
    severity: "7.0",
  },
  config: { title: "envgate's configuration cannot be used as it is", help: "Mend the file that the finding names." },
  sandbox: {
    title: "The sandbox does not hold",
    help: "Install bubblewrap, and allow it to make user namespaces.",
    severity: "7.0",
  },
  roundtrip: {
    title: "A probe did not run, or got a planted credential",
    help: "Check that the launch works, and what the profile passes.",
    severity: "7.0",
  },
  work: { title: "The agent lacks something that its work needs", help: "Add the grant that the finding names." },
};

const OTHER: RuleText = { title: "A part of the launch is not in order", help: "The finding gives the remedy." };

export const ruleText = (id: string): RuleText => RULES[id] ?? RULES[id.split(".")[0] ?? ""] ?? OTHER;
