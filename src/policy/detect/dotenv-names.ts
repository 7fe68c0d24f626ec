/** `.env`, `.env.local`, `.envrc` and their kind, but not templates such as `.env.example`. */
export const isDotenvName = (name: string): boolean =>
  name.startsWith(".env") &&
  /^\.env(rc)?($|[.~_-])/.test(name) &&
  !/[._-](example|sample|template|tmpl|tpl|dist|schema)$/.test(name);
