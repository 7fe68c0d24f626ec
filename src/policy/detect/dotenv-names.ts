const TEMPLATE = /(^|[._-])(example|sample|template|tmpl|tpl|dist|schema)(\.env)?$/;

const DOTENV = /^\.(env(rc)?|dev\.vars|flaskenv)($|[.~_ (\d-])|\.env(\.(local|bak|old|orig))?~?$/;

export const isDotenvTemplate = (name: string): boolean => DOTENV.test(name) && TEMPLATE.test(name);

/** `.env`, `.env.local`, `prod.env`, `.dev.vars`, `.envrc` and their kind, but not templates such as `.env.example`. */
export const isDotenvName = (name: string): boolean => DOTENV.test(name) && !TEMPLATE.test(name);
