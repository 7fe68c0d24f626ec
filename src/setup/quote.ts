// Quoting for the scripts that only setup writes.

export const fishWord = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;

/** For between double quotes in a batch file, where only `%` is special. No Windows path holds a quote. */
export const batchText = (text: string): string => text.replaceAll("%", "%%");
