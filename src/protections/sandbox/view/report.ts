// The view's rules as `explain` prints them.
import { tilde } from "../../../base/host";
import { isUnder } from "../../../base/paths";
import { count, listOf } from "../../../base/text";
import type { Contribution } from "../../contribution";
import type { LaunchFacts } from "../../facts";
import type { Layout } from "../layout";
import { answerForPath } from "./answer";
import type { Action, Rule, View } from "./view";

const MOST_PATHS_SHOWN = 3;
const MOST_UNSEARCHED_SHOWN = 100;

/** Links and pins change nothing that a user would ask about. */
const HEADINGS: Partial<Record<Action, string>> = {
  write: "writable",
  scratch: "private",
  overlay: "not saved",
  read: "readable",
  copy: "copied",
  redact: "redacted",
  hide: "hidden",
};

export function reportView(
  { host, places }: LaunchFacts,
  view: View,
  { unmatched, unsearched }: Pick<Layout, "unmatched" | "unsearched">,
): Pick<Contribution<never>, "json" | "sections" | "answer"> {
  const rules = view.rules.filter(({ action, isMissing }) => HEADINGS[action] && !isMissing);
  const withAction = (...actions: Action[]): Rule[] => rules.filter(({ action }) => actions.includes(action));
  const withEditing = (action: Action, isEditable: boolean): Rule[] =>
    withAction(action).filter(({ editable }) => (editable !== undefined) === isEditable);
  const pathsOf = (...actions: Action[]): string[] => withAction(...actions).map(({ path }) => path);
  const list = (paths: readonly string[], most?: number): string =>
    listOf(
      paths.map((path) => tilde(host, path)),
      most,
    );
  const readable = pathsOf("overlay", "read", "copy");
  const unshown = [host.home, places.state].filter((path) =>
    [undefined, "scratch"].includes(view.ruleAt(path)?.action),
  );

  function rowsFor(action: Action, heading: string): string[][] {
    return [false, true].flatMap((isEditable) => {
      const byReason = new Map<string, string[]>();
      for (const { reason, path } of withEditing(action, isEditable))
        byReason.set(reason, [...(byReason.get(reason) ?? []), path]);
      const label = isEditable ? `${heading}, writable` : heading;
      return [...byReason].map(([reason, paths]) => [label, `${list(paths.sort())} (${reason})`]);
    });
  }

  const allRows = (): string[][] => [
    ...Object.entries(HEADINGS).flatMap(([action, heading]) => rowsFor(action as Action, heading)),
    ["hidden", listOf([...unshown.map((path) => tilde(host, path)), "all that is not listed"])],
  ];

  function foldedRows(): string[][] {
    const redacted = (isEditable: boolean): string[] => withEditing("redact", isEditable).map(({ path }) => path);
    const usersOwn = withAction("write")
      .filter(({ path, source }) => !source && !isUnder(places.cache, path) && !isUnder(places.state, path))
      .map(({ path }) => path);
    return [
      ["writable", list(usersOwn, MOST_PATHS_SHOWN)],
      ["redacted, writable", list(redacted(true), MOST_PATHS_SHOWN)],
      ["redacted", list(redacted(false), MOST_PATHS_SHOWN)],
      ["the rest", `${count(readable.length, "path")} readable, and all else hidden. --all lists them.`],
    ];
  }

  const rows = (showAll: boolean): string[][] =>
    [
      ...(showAll ? allRows() : foldedRows()),
      ["not searched", list(unsearched, showAll ? MOST_UNSEARCHED_SHOWN : MOST_PATHS_SHOWN)],
      ["sandbox.hide", unmatched.length > 0 ? `nothing here matches ${listOf(unmatched)}` : ""],
    ].filter(([, paths]) => paths !== "");
  const sandbox = {
    writable: pathsOf("write", "scratch"),
    readable,
    hidden: [...unshown, ...pathsOf("hide")].sort(),
    redacted: pathsOf("redact"),
    rules: rules.map(({ path, action, reason }) => ({ path, action, reason })),
  };
  return {
    json: { sandbox },
    sections: [{ heading: "Sandbox", rows }],
    answer: ({ kind, value }) => (kind === "path" ? answerForPath(view, value) : undefined),
  };
}
