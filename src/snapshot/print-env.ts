import { shellWord } from "../base/quote";

const WITH_ENV = "/usr/bin/env -0";

/** Apple's launcher of perl adds the VERSIONER names. */
const PERL_SCRIPT = String.raw`binmode STDOUT; print "$_=$ENV{$_}\0" for grep !/^VERSIONER_PERL_/, keys %ENV`;

/** With -T, perl ignores the PERL5OPT and PERL5LIB that a script may have exported. */
const WITH_PERL = `/usr/bin/perl -T -e ${shellWord(PERL_SCRIPT)}`;

/** A shell command that prints each variable's bytes, then a NUL. Older macOS has no `env -0`, and does have perl. */
export const printPosixEnv = (platform: string): string =>
  platform === "darwin" ? `${WITH_ENV} 2>/dev/null || ${WITH_PERL}` : WITH_ENV;
