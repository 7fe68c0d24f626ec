// The entry point for `envgate run`. Its bundle leaves out the other commands, so that a launch does not read them.
import { main } from "./commands/main";
import { buildRunProgram } from "./commands/run-program";

main(buildRunProgram);
