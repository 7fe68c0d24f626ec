// Searches every agent's transcripts, and says which secrets to rotate.

import { tilde } from "../../base/host";
import { count } from "../../base/text";
import { type Finding, failed, passed, type Verdict, warned } from "../../report/check";
import { withProgress } from "../../report/progress";
import { BaseSearch, type Judged } from "../base-search";
import { atHead } from "../examples";
import type { Hit, Place } from "../findings";
import type { Result } from "../search/content-search";
import { isSignInTable } from "../search/database";
import { gitDirectoryHolding } from "../search/git-objects";
import { type Collected, collect, currentProjects, knownFrom, projectAround, type SearchSettings } from "../targets";
import type { Target } from "../targets/target";
import { isDamaged } from "./damage";
import { rootsInHomes, rootsInProjects, type Transcript, TranscriptList } from "./locate";
import { MaskHistory } from "./masked";
import { workingFolders } from "./projects";
import { type Sighting, toRotate } from "./rotation";

/** What a sweep needs. It is read once, and serves again for the search after a scrub. */
export interface SweepInput {
  readonly collected: Collected;
  readonly transcripts: readonly Transcript[];
  readonly unreadable: readonly { path: string; reason: string }[];
}

export function prepareSweep(settings: SearchSettings): Promise<SweepInput> {
  const { host } = settings;
  async function prepare(): Promise<SweepInput> {
    const unreadable: { path: string; reason: string }[] = [];
    const list = new TranscriptList((path, reason) => unreadable.push({ path, reason }));
    for (const root of rootsInHomes(host)) list.add(root);
    const worked = (await workingFolders(list.all)).map((folder) => projectAround(host, folder));
    const projects = [...new Set([...currentProjects(host), ...worked])];
    for (const root of rootsInProjects(projects)) list.add(root);
    for (const path of list.linksOut) unreadable.push({ path, reason: "it is a link; give its path to envgate leaks" });
    const collected = await collect(settings, projects);
    // A link among an agent's folders can lead to these.
    const credentialFiles = new Set(collected.stored.flatMap(({ file }) => (file.role === "other" ? [] : file.real)));
    const transcripts = list.all.filter(({ path }) => !credentialFiles.has(path));
    // If an agent's own folder is among the projects, the inventory has its transcripts too. No secret is kept there.
    const paths = new Set(transcripts.map(({ path }) => path));
    const stored = collected.stored.filter(({ file }) => !paths.has(file.real));
    return { transcripts, unreadable, collected: { ...collected, stored } };
  }
  return withProgress(() => "reading the credential files of the projects that your agents worked in", prepare);
}

export class Sweep extends BaseSearch {
  readonly sightings = new Map<Target, Sighting[]>();
  /** Agents keep copies of a project's files in git repositories of their own, to undo their edits. */
  readonly #undoStores = new Set<string>();
  readonly #unopenedStores = new Set<string>();
  #transcript: Transcript | undefined;
  #judged: Promise<Judged> | undefined;

  /** `tokens` are those that an earlier sweep found by their shape. This one finds them in any spelling. */
  constructor(
    settings: SearchSettings,
    readonly input: SweepInput,
    readonly tokens: readonly Target[] = [],
  ) {
    const known = knownFrom(settings, input.collected, true);
    super(settings, { ...known, targets: [...known.targets, ...tokens] });
  }

  async run(): Promise<void> {
    const { transcripts, unreadable } = this.input;
    for (const { path, reason } of unreadable) this.#gap(path, reason);
    const total = transcripts.reduce((sum, { size }) => sum + size, 0);
    const status = (): string => `searched ${this.amount} of ${transcripts.length} (${(total / 1e6).toFixed(1)} MB)`;
    await withProgress(status, async () => {
      for (const transcript of transcripts) {
        this.#transcript = transcript;
        if (isDamaged(transcript)) this.#gap(transcript.path, "a part of it, which is damaged or cut short");
        await this.files.searchFile(Buffer.from(transcript.path));
      }
    });
  }

  #gap(path: string, reason: string): void {
    this.report({ path }, { kind: "gap", members: [], reason });
  }

  override report(place: Place, result: Result): void {
    const store = result.kind === "gap" ? gitDirectoryHolding(place.path ?? "") : undefined;
    if (!store) super.report(place, result);
    else if (!this.#unopenedStores.has(store)) {
      this.#unopenedStores.add(store);
      this.#gap(store, "its older copies of your files are packed");
    }
  }

  protected addHit(_: Place, hit: Hit): void {
    const transcript = this.#transcript;
    if (hit.kind !== "content" || !transcript) return;
    const [member = ""] = hit.members;
    if (member.startsWith("table ") && isSignInTable(member)) return;
    const store = gitDirectoryHolding(transcript.path);
    if (store && !hit.target.shape) this.#undoStores.add(store);
    if (store) return;
    const sightings = this.sightings.get(hit.target) ?? [];
    sightings.push({ transcript, tally: hit.tally, isInside: hit.members.length > 0 });
    this.sightings.set(hit.target, sightings);
  }

  /** The secrets that were found, without the projects' examples. */
  secrets(): Promise<Judged> {
    this.#judged ??= this.judge([...this.sightings.keys()], atHead(this.input.collected.projects));
    return this.#judged;
  }

  #undoFindings(): Finding[] {
    const message =
      "an agent keeps copies of your files here to undo its edits, and some hold secrets. No model is sent them, and a scrub leaves them: delete the folder to be rid of them";
    return [...this.#undoStores].map((store) => ({ file: this.searcher.maskPath(store), message }));
  }

  async verdict(): Promise<Verdict> {
    const { leaks, doubtful, note } = await this.secrets();
    const { host } = this.settings;
    const history = leaks.length + doubtful.length > 0 ? new MaskHistory(host) : undefined;
    const mask = (text: string): string => this.searcher.maskMember(tilde(host, text));
    const context = { settings: this.settings, history, mask, maskPath: (it: string) => this.searcher.maskPath(it) };
    const secrets = [leaks, doubtful].flatMap((targets) => toRotate(context, targets, this.sightings));
    const others = [...this.#undoFindings(), ...this.unsought(), ...this.gaps.list()];
    const agents = [...new Set(this.input.transcripts.map(({ agent }) => agent))].join(", ");
    const searched = `${this.amount} of ${agents}`;
    if (secrets.length > 0) {
      const summary = `found ${count(secrets.length, "secret")} in ${searched}${note}`;
      const remedy =
        "Rotate each secret that a model was sent. envgate leaks --scrub then takes them out of the files.";
      return (leaks.length > 0 ? failed : warned)(summary, remedy, [...secrets, ...others]);
    }
    if (!agents && this.gaps.total === 0) return passed("no agent has left transcripts here");
    const summary = `no trace of ${this.sought} in ${agents ? searched : "any transcript"}${note}`;
    if (others.length === 0) return passed(summary);
    return warned(`${summary}, but see below`, "Look at these yourself, or delete what you do not need.", others);
  }
}
