/** Asks `look` once for each path. */
export function memoized<Result>(look: (path: string) => Result): (path: string) => Result {
  const results = new Map<string, Result>();
  return (path) => {
    if (!results.has(path)) results.set(path, look(path));
    return results.get(path) as Result;
  };
}
