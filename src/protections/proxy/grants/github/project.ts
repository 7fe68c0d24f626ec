// Asks GitHub what only it knows: which repository a node belongs to, what is a fork of what, and the default branch.
import { asText, strictJson, valueAt } from "../../../../base/data";
import type { ProxiedRequest } from "../../../bound-secret";
import { isCloud } from "./hosts";

type Asker = Pick<ProxiedRequest, "ask">;

const IDENTITY = "id databaseId nameWithOwner";

export const REPOSITORY_QUERY = `query($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) { ${IDENTITY} parent { ${IDENTITY} } }
  viewer { login }
}`;

const IN_A_REPOSITORY = ["RepositoryNode", "Label", "Release", "PullRequestReviewThread", "CheckSuite"];

export const NODE_QUERY = `query($id: ID!) {
  node(id: $id) {
    __typename
    ... on Repository { ${IDENTITY} }
    ... on PullRequest { headRepository { ${IDENTITY} } }
    ${IN_A_REPOSITORY.map((type) => `... on ${type} { repository { ${IDENTITY} } }`).join("\n    ")}
  }
}`;

export class GithubProject {
  /** By name. A repository's identity does not change, and a failure is not kept. */
  readonly #identities = new Map<string, unknown>();

  constructor(
    readonly host: string,
    /** The project's remotes at this host, as `owner/name` in lower case. */
    readonly repositories: readonly string[],
    readonly placeholder: string,
  ) {}

  async #query(asker: Asker, query: string, variables: object): Promise<unknown> {
    const url = new URL(isCloud(this.host) ? `https://api.${this.host}/graphql` : `https://${this.host}/api/graphql`);
    const reply = await asker.ask({ url, authorization: `Bearer ${this.placeholder}`, json: { query, variables } });
    return valueAt(strictJson(reply ?? ""), "data");
  }

  #lookUp(asker: Asker, repository: string): Promise<unknown> {
    const [owner, name] = repository.split("/");
    return this.#query(asker, REPOSITORY_QUERY, { owner, name });
  }

  /** Whether one of the remotes has this value. A remote may have a name that its repository has given up. */
  async has(asker: Asker, key: "id" | "databaseId", value: unknown): Promise<boolean> {
    for (const name of value ? this.repositories : []) {
      const identity = this.#identities.get(name) ?? valueAt(await this.#lookUp(asker, name), "repository");
      if (!identity) continue;
      this.#identities.set(name, identity);
      if (valueAt(identity, key) === value) return true;
    }
    return false;
  }

  async #isRemote(asker: Asker, identity: unknown): Promise<boolean> {
    const name = asText(valueAt(identity, "nameWithOwner"))?.toLowerCase();
    return this.repositories.includes(name ?? "") || this.has(asker, "id", valueAt(identity, "id"));
  }

  /** Whether it is a remote, or the user's own fork of one. */
  async mayPushTo(asker: Asker, repository: string): Promise<boolean> {
    if (this.repositories.includes(repository)) return true;
    const reply = await this.#lookUp(asker, repository);
    const isUsers = asText(valueAt(reply, "viewer", "login"))?.toLowerCase() === repository.split("/")[0];
    return isUsers && this.#isRemote(asker, valueAt(reply, "repository", "parent"));
  }

  /** Whether a pull request to `repository` from `head`, which is `owner:branch`, would come from one of the remotes. */
  async isUpstream(asker: Asker, repository: string, head: unknown): Promise<boolean> {
    const owner = /^([^:/]+):/.exec(String(head))?.[1]?.toLowerCase();
    for (const remote of this.repositories.filter((it) => it.startsWith(`${owner}/`))) {
      // A fork has its parent's name unless it was renamed.
      if (remote.split("/")[1] === repository.split("/")[1]) return true;
      const parent = valueAt(await this.#lookUp(asker, remote), "repository", "parent", "nameWithOwner");
      if (asText(parent)?.toLowerCase() === repository) return true;
    }
    return false;
  }

  /** Where a node lies. `head` is a pull request from the project to another repository. */
  async placeOf(asker: Asker, id: unknown): Promise<{ kind: "project" | "head" | "other"; repository?: string }> {
    if (typeof id !== "string") return { kind: "other" };
    if (await this.has(asker, "id", id)) return { kind: "project" };
    const node = valueAt(await this.#query(asker, NODE_QUERY, { id }), "node");
    const repository = valueAt(node, "repository") ?? node;
    if (await this.#isRemote(asker, repository)) return { kind: "project" };
    const kind = (await this.#isRemote(asker, valueAt(node, "headRepository"))) ? "head" : "other";
    return { kind, repository: asText(valueAt(repository, "nameWithOwner"))?.toLowerCase() };
  }

  /** In lower case. Undefined if the host does not answer. */
  async defaultBranches(asker: Asker, repository: string): Promise<string[] | undefined> {
    const url = new URL(`https://${this.host}/${repository}.git/info/refs?service=git-upload-pack`);
    const refs = await asker.ask({ url, authorization: `Basic ${btoa(`x-access-token:${this.placeholder}`)}` });
    if (refs === undefined) return undefined;
    const branch = / symref=HEAD:refs\/heads\/(\S+)/.exec(refs)?.[1];
    return branch ? [branch.toLowerCase()] : ["main", "master"];
  }
}
