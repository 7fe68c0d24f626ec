// One word for each shell that is not POSIX.

export const fishWord = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;

/** PowerShell also ends a string at a typographic quote. */
export const powershellWord = (text: string): string => `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`;

/** For between double quotes in a batch file, where only `%` is special. No Windows path holds a quote. */
export const batchText = (text: string): string => text.replaceAll("%", "%%");
