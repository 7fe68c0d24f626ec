// Reading an agent's own arguments.
import type { AgentContext } from "../agent";

export const beforeOperands = (args: readonly string[]): readonly string[] =>
  args.includes("--") ? args.slice(0, args.indexOf("--")) : args;

export const hasFlag = ({ args }: AgentContext, flag: string): boolean =>
  beforeOperands(args).some((arg) => arg === flag || arg.startsWith(`${flag}=`));

const attached = (flag: string): string => (flag.startsWith("--") ? `${flag}=` : flag);

/** Every value given to any of these flags, as `--flag value`, `--flag=value` or `-fvalue`. */
export function flagValues({ args }: AgentContext, ...flags: string[]): string[] {
  return beforeOperands(args).flatMap((arg, index) => {
    if (flags.includes(arg)) return args[index + 1] ?? [];
    const flag = flags.find((it) => arg.startsWith(attached(it)));
    return flag ? arg.slice(flag.length).replace(/^=/, "") : [];
  });
}

/** With `takesMany`, also the words that follow a value, up to the next flag. */
export function listValues({ args }: AgentContext, flag: string, takesMany: boolean): string[] {
  const values: string[] = [];
  let isOpen = false;
  for (const arg of beforeOperands(args)) {
    if (arg.startsWith("-")) {
      isOpen = arg === flag;
      if (arg.startsWith(attached(flag)) && !isOpen) values.push(arg.slice(flag.length).replace(/^=/, ""));
    } else if (isOpen) {
      values.push(arg);
      isOpen = takesMany;
    }
  }
  return values;
}

/** The position just past the last of these flags and its value; 0 if there is none. */
export function afterLastFlag({ args }: AgentContext, ...flags: string[]): number {
  const at = beforeOperands(args).findLastIndex((arg) =>
    flags.some((flag) => arg === flag || arg.startsWith(attached(flag))),
  );
  return at < 0 ? 0 : at + (flags.includes(args[at] ?? "") ? 2 : 1);
}

/** The arguments that are neither a flag nor the value of one in `withValue`. A subcommand is the first. */
export function operands({ args }: AgentContext, withValue: readonly string[]): string[] {
  return beforeOperands(args).filter(
    (arg, index) => !arg.startsWith("-") && !withValue.includes(args[index - 1] ?? ""),
  );
}
