// The mask of a running launch: the steps for each request, and at exit.
import { relative, resolve } from "node:path";
import { UserError } from "../../../base/errors";
import { tilde } from "../../../base/host";
import { count, listOf } from "../../../base/text";
import { say, warn } from "../../../system/messages";
import type { LaunchContext } from "../../launch-context";
import { decodeBody } from "./body";
import { filesChangedSince, namedFiles, searchRepository } from "./find-files";
import { couldBeHarmless, holdsSecret, isHarmless } from "./harmless";
import { abandonedJournals, type Journal, ownJournalPath, removeJournal, saveJournal } from "./journal";
import { MASK_START, maskFolder, namesOf, newKey, shapesOf, storedKey } from "./labels";
import type { MaskPlan } from "./plan";
import { type KnownSecret, Registry } from "./registry";
import { type MaskedRequest, RequestMasker } from "./request";
import type { MaskedValue } from "./restore";
import { Restorer } from "./restorer";
import { savedValuesIn } from "./saved-values";
import { StoredSecrets } from "./stored-secrets";
import { openText } from "./text-file";

const asValue = ({ name, tag, text, origin }: KnownSecret): MaskedValue => ({
  name,
  tag,
  text,
  isExcerpt: origin === "excerpt",
});

export class Mask {
  readonly #folder: string;
  readonly #registry: Registry;
  readonly #stored: StoredSecrets;
  readonly #requests: RequestMasker;
  readonly #restorer: Restorer;
  /** Those that have been judged harmless or not. */
  readonly #judged = new Set<KnownSecret>();
  readonly #masked = new Set<KnownSecret>();
  readonly #logged = { names: new Set<string>(), shapes: new Set<string>() };
  /** The credential files, and the files that the model named while it wrote a mask. */
  readonly #watched = new Set<string>();
  /** Said at exit, since the agent may have the screen until then. */
  readonly #warnings = new Set<string>();
  #hasMaskedRequest = false;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly plan: MaskPlan,
    readonly context: Pick<LaunchContext, "facts" | "recorder" | "isQuiet">,
    startedAt: number,
  ) {
    this.#folder = maskFolder(plan.places.state);
    const key = storedKey(this.#folder);
    if (!key) this.#warnings.add(`cannot write ${tilde(plan.host, this.#folder)}, so masks differ in each launch.`);
    this.#registry = new Registry(key ?? newKey());
    this.#registry.searchFor(this.#registry.add(this.#registry.key, "envgate-key", "stored"));
    this.#stored = new StoredSecrets(plan, context.facts.host, this.#registry, (message) =>
      this.#warnings.add(message),
    );
    this.#requests = new RequestMasker(this.#registry);
    const { project, isConfined } = plan;
    this.#restorer = this.#restorerFor({ project, isConfined, startedAt, values: {}, files: {} });
  }

  #restorerFor(journal: Journal, untrustedSince?: number): Restorer {
    const otherValue = (tag: string): MaskedValue | undefined => {
      const secret = this.#registry.byTag(tag);
      return secret && asValue(secret);
    };
    const { facts, recorder } = this.context;
    const savedFolder = savedValuesIn(this.#folder);
    const valuesOf = (path: string): MaskedValue[] => this.#stored.secretsOf(path).map(asValue);
    return new Restorer(journal, { host: facts.host, recorder, savedFolder, otherValue, valuesOf, untrustedSince });
  }

  /** One step at a time, since each waits for git and all share the registry. */
  #inTurn<Result>(step: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(step);
    this.#queue = result.catch(() => {});
    return result;
  }

  /** Call it before the agent starts. A confined launch's view is already fixed, so there a restore waits for the exit. */
  async start(): Promise<void> {
    if (!this.plan.isConfined) await this.#finishKilledLaunches();
  }

  /** Reads the secrets and builds the searches while the agent is starting, so that its first request does not wait. */
  prepare(): void {
    const request = Buffer.from(JSON.stringify({ text: "A first search compiles the patterns. password: example" }));
    const step = async (): Promise<void> => {
      await this.#refresh();
      this.#requests.search(request).mask();
    };
    // A failure here comes again with the first request, which reports it.
    this.#inTurn(step).catch(() => {});
  }

  /** The masked body, not compressed, or undefined if the body holds no secret. `id` is the request's. */
  async apply(body: Buffer, contentEncoding: string | undefined, id: number): Promise<Buffer | undefined> {
    const json = await decodeBody(body, contentEncoding);
    return this.#inTurn(() => this.#maskJson(json, id));
  }

  async #maskJson(json: Buffer, id: number): Promise<Buffer | undefined> {
    const { project, isConfined } = this.plan;
    this.#hasMaskedRequest = true;
    const changed = await this.#refresh();
    const request = this.#requests.search(json);
    let masked = request.mask();
    const hasWrittenMask = request.newModelTexts.some((text) => text.includes(MASK_START));
    const isInvolved = masked.secrets.size > 0 || this.#restorer.hasValues || hasWrittenMask;
    const named = isInvolved ? namedFiles(this.context.facts.host, project, request.newModelTexts) : [];

    const holding: string[] = [];
    // A harmless value can have hidden others, as a whole key does its lines.
    for (let version: number | undefined; version !== this.#registry.version; ) {
      if (version !== undefined) masked = request.mask();
      version = this.#registry.version;
      holding.push(...(await this.#judge(masked, named)));
    }
    this.#record([...masked.secrets.keys()], id);
    // A confined agent that knows a part of a value must not get the rest by a restore.
    for (const [secret, { isWhole }] of masked.secrets)
      if (isWhole || !isConfined) this.#restorer.addValue(asValue(secret));
    this.#restorer.noteFiles([...changed, ...named, ...holding]);

    if (hasWrittenMask) for (const path of named) this.#watched.add(path);
    // A confined agent could swap a folder between the check and the write, so there it waits for the exit.
    if (!isConfined) {
      const written = hasWrittenMask ? filesChangedSince(project, this.#restorer.journal.startedAt) : [];
      await this.#restorer.restore([...changed, ...named, ...written]);
    }
    this.#saveJournal();
    return masked.body;
  }

  async #refresh(): Promise<string[]> {
    const changed = await this.#stored.refresh();
    for (const path of changed) this.#watched.add(path);
    return changed;
  }

  /** Marks the harmless ones among the secrets that appear for the first time. Gives the files that hold any. */
  async #judge({ secrets }: MaskedRequest, named: readonly string[]): Promise<string[]> {
    const unjudged = [...secrets].filter(([secret]) => !this.#judged.has(secret));
    if (unjudged.length === 0) return [];
    // A long search leaves out its first texts, so those that are secrets in any case come first.
    const doubtful = unjudged.map(([secret]) => secret).filter(couldBeHarmless);
    const certain = unjudged.map(([secret]) => secret).filter((secret) => !couldBeHarmless(secret));
    const texts = [...certain, ...doubtful].map(({ text }) => text);
    const commit = doubtful.length > 0 ? "HEAD" : undefined;
    const repository = await searchRepository(this.context.facts.host, this.plan.project, texts, commit);
    const { project } = this.plan;
    const contents = new Map<string, string>();
    const holding = (paths: readonly string[], { text }: KnownSecret): string[] =>
      paths.filter((path) => {
        if (!contents.has(path)) contents.set(path, openText(resolve(project, path))?.text ?? "");
        return holdsSecret(contents.get(path) ?? "", text);
      });
    const namedPaths = named.map((path) => relative(project, path));
    for (const [secret, { isByModel }] of unjudged) {
      this.#judged.add(secret);
      const files = holding(namedPaths, secret);
      const committedIn = holding(repository.committed.get(secret.text) ?? [], secret);
      this.#registry.setHarmless(secret, isHarmless(secret, { isByModel, files, committedIn }));
    }
    return [...repository.files, ...unjudged.flatMap(([secret]) => this.#stored.filesOf(secret))];
  }

  /** Each request repeats the conversation, so a name or a shape is logged only the first time. */
  #record(secrets: readonly KnownSecret[], id: number): void {
    const unrecorded = secrets.filter((secret) => !this.#masked.has(secret));
    if (unrecorded.length === 0) return;
    const names = namesOf(unrecorded).filter((name) => !this.#logged.names.has(name));
    const shapes = shapesOf(unrecorded).filter((shape) => !this.#logged.shapes.has(shape));
    if (names.length + shapes.length > 0) this.context.recorder.attempt({ event: "mask", id, names, shapes });
    for (const name of names) this.#logged.names.add(name);
    for (const shape of shapes) this.#logged.shapes.add(shape);
    for (const secret of unrecorded) this.#masked.add(secret);
  }

  #saveJournal(): void {
    if (!this.#restorer.hasUnsavedChanges) return;
    this.#restorer.hasUnsavedChanges = false;
    try {
      saveJournal(ownJournalPath(this.#folder), this.#restorer.journal, this.#registry.key);
    } catch {
      this.#warnings.add(
        `cannot write ${tilde(this.plan.host, this.#folder)}, so a killed launch could not restore a mask.`,
      );
    }
  }

  async #finish(restorer: Restorer, journalPath: string, paths: readonly string[]): Promise<void> {
    try {
      for (const message of await restorer.finish(paths)) say(message);
      removeJournal(journalPath);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      warn(`a masked value is in no file, and could not be saved: ${error.message} The next launch tries again.`);
    }
  }

  async #finishKilledLaunches(): Promise<void> {
    const untrustedSince = this.plan.isConfined ? this.#restorer.journal.startedAt : undefined;
    for (const { path, journal } of abandonedJournals(this.#folder, this.#registry.key)) {
      if (journal) await this.#finish(this.#restorerFor(journal, untrustedSince), path, []);
      else {
        warn(
          `an earlier launch was killed, and may have left masks in files. To find them: git grep -F "${MASK_START}"`,
        );
        removeJournal(path);
      }
    }
  }

  close(): Promise<void> {
    return this.#inTurn(async () => {
      const secrets = [...this.#masked].filter(({ origin }) => origin !== "excerpt");
      const amount = count(new Set(secrets.map(({ source }) => source)).size, "secret");
      if (secrets.length > 0 && !this.context.isQuiet)
        say(`kept ${amount} from the model: ${listOf(namesOf(secrets), 10)}`);
      // The agent's last act may have been to write a credential file.
      if (this.#hasMaskedRequest) await this.#refresh();
      await this.#finish(this.#restorer, ownJournalPath(this.#folder), [...this.#watched]);
      if (this.plan.isConfined) await this.#finishKilledLaunches();
      this.#stored.saveVerdicts();
      for (const warning of this.#warnings) warn(warning);
    });
  }
}
