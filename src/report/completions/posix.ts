import type { Row } from "./table";

const quote = (text: string): string => (/^[\w-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** For bash and zsh. A `case`, because the subscript of an associative array can be evaluated. */
export const lookupFunction = (rows: readonly Row[]): string => `_envgate_lookup() {
  case $1 in
${rows.map(([key, values]) => `    ${quote(key)}) found=(${values.map(quote).join(" ")}) ;;`).join("\n")}
    *) found=(); return 1 ;;
  esac
}`;
