// The inventory: which files hold secrets. The mask, the guard, the sandbox, the doctor, the leak search and `explain`
// all ask it, and none of them decides that by itself.
import { delimiter } from "node:path";
import { getVariable, type Host } from "../base/host";
import { memoized } from "../base/memoized";
import { isUnder } from "../base/paths";
import { listFolder, realPathOf, statOf } from "../system/files";
import { pathIn } from "../system/walk";
import { type CredentialFile, holdsSecrets } from "./file";
import { type HomeInventory, type HomeRequest, searchHome } from "./home";
import { type ProjectInventory, type ProjectRequest, ProjectSearch } from "./project";
import { isInToolchain } from "./toolchains";
import { Verdicts } from "./verdicts";

/** The facts of a launch that the inventory needs. */
export interface InventoryFacts {
  readonly host: Host;
  readonly places: { readonly cache: string; readonly state: string };
  readonly self: { readonly dist: string };
}

export class Inventory {
  readonly #used: Verdicts[] = [];
  readonly #searches = new Map<string, ProjectSearch>();
  readonly #home: string;

  constructor(readonly facts: InventoryFacts) {
    this.#home = realPathOf(facts.host.home) ?? facts.host.home;
  }

  readonly #verdictsOf = memoized((folder) => {
    const verdicts = new Verdicts({ cache: this.facts.places.cache, dist: this.facts.self.dist }, folder);
    this.#used.push(verdicts);
    return verdicts;
  });

  /** Cheap to repeat while the project is unchanged. */
  project(request: ProjectRequest): Promise<ProjectInventory> {
    const roots = request.roots.map((root) => realPathOf(root) ?? root);
    const key = JSON.stringify({ ...request, roots, gitHost: undefined });
    const gitHost = request.gitHost ?? this.facts.host;
    const search =
      this.#searches.get(key) ?? new ProjectSearch({ ...request, roots, gitHost }, this.#verdictsOf(roots[0] ?? ""));
    this.#searches.set(key, search);
    return search.run();
  }

  home(request: Omit<HomeRequest, "home">): HomeInventory {
    return searchHome(this.facts.host, { ...request, home: this.#home }, this.#verdictsOf(this.#home));
  }

  /** The user's own scripts with secrets, among these programs and folders of programs. Takes real paths. */
  scripts(programs: readonly string[]): CredentialFile[] {
    const filesAt = (path: string): string[] =>
      statOf(path)?.isDirectory() ? listFolder(path).flatMap((name) => realPathOf(pathIn(path, name)) ?? []) : [path];
    const isUsersOwn = (path: string): boolean => isUnder(this.#home, path) && !isInToolchain(path, this.#home);
    const verdicts = this.#verdictsOf(this.#home);
    return [...new Set(programs.filter(isUsersOwn).flatMap(filesAt))]
      .filter((path) => isUnder(this.#home, path) && statOf(path)?.isFile())
      .map((path): CredentialFile => ({ path, real: path, readAs: path, verdict: verdicts.of(path), source: "home" }))
      .filter(holdsSecrets);
  }

  /** The home's files with secrets, for a caller that builds no sandbox. `project` is searched apart. */
  homeFiles(project: string): CredentialFile[] {
    const { host, places } = this.facts;
    const onPath = (getVariable(host, "PATH")?.split(delimiter) ?? []).flatMap((it) => realPathOf(it) ?? []);
    const inHome = onPath.filter((folder) => isUnder(this.#home, folder));
    // Programs outside the home belong to the system.
    const others = [...host.env].filter(([name]) => name.toUpperCase() !== "PATH");
    const launchHost = { ...host, env: new Map([...others, ["PATH", inHome.join(delimiter)]]) };
    const skipped = [places.cache, places.state, project].flatMap((it) => realPathOf(it) ?? []);
    const { files } = this.home({ launchHost, skipped: skipped.filter((it) => !isUnder(it, this.#home)) });
    const scripts = this.scripts(inHome).filter(({ real }) => !files.some((it) => it.real === real));
    return [...files.filter(holdsSecrets), ...scripts];
  }

  /** Makes the next launch quicker. `explain` and the doctor write nothing, so they do not call it. */
  saveVerdicts(): void {
    for (const verdicts of this.#used) verdicts.save();
  }
}
