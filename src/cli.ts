import { main } from "./commands/main";
import { buildProgram } from "./commands/program";

main(buildProgram);
