// Apart from the renderers, so that the command line can list the formats without loading them.
export const REPORT_FORMATS = ["text", "json", "sarif", "junit", "github"] as const;

export type ReportFormat = (typeof REPORT_FORMATS)[number];
