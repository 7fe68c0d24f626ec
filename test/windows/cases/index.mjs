import "./launch.mjs";
import "./commands.mjs";
import "./audit.mjs";
import "./protections.mjs";
