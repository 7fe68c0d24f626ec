import { main } from "./commands/main";

main();
