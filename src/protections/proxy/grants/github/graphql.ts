// Reads a GraphQL request: which mutations it has, by their real names, and what each would change. It is pure.
import {
  type DocumentNode,
  type FieldNode,
  Kind,
  type OperationDefinitionNode,
  parse,
  type SelectionSetNode,
  visit,
} from "graphql/language";
import { valueFromASTUntyped } from "graphql/utilities/valueFromASTUntyped";
import { asList, asTable, isTable, strictJson, type Table, valueAt } from "../../../../base/data";
import { orUndefined } from "../../../../base/errors";
import { words } from "../../../../base/glob";

const MOST_TOKENS = 20_000;

/** Also allowed on a pull request that goes from the project to another repository. */
export const ON_OWN_PULL_REQUEST = words(`updatePullRequest closePullRequest reopenPullRequest addComment
  markPullRequestReadyForReview convertPullRequestToDraft requestReviews requestReviewsByLogin rerequestReviews`);

export const ALLOWED_MUTATIONS = [
  ...ON_OWN_PULL_REQUEST,
  ...words(`createPullRequest mergePullRequest revertPullRequest updatePullRequestBranch enablePullRequestAutoMerge
    disablePullRequestAutoMerge enqueuePullRequest dequeuePullRequest createRef createLinkedBranch
    addPullRequestReview submitPullRequestReview updatePullRequestReview deletePullRequestReview
    addPullRequestReviewComment updatePullRequestReviewComment deletePullRequestReviewComment addPullRequestReviewThread
    addPullRequestReviewThreadReply resolveReviewThread unresolveReviewThread
    createIssue updateIssue closeIssue reopenIssue addSubIssue removeSubIssue lockLockable unlockLockable
    addAssigneesToAssignable removeAssigneesFromAssignable replaceActorsForAssignable
    updateIssueComment deleteIssueComment minimizeComment unminimizeComment addReaction removeReaction
    createLabel updateLabel deleteLabel addLabelsToLabelable removeLabelsFromLabelable clearLabelsFromLabelable
    rerequestCheckSuite`),
];

/** The inputs that name what a mutation changes. */
export const TARGET_INPUTS = words(`id repositoryId pullRequestId pullRequestReviewId pullRequestReviewCommentId
  pullRequestReviewThreadId threadId inReplyTo subjectId issueId parentIssueId subIssueId labelableId assignableId
  lockableId checkSuiteId`);

/** These reach beyond the repository: a project board, an issue by its address, or an agent of GitHub's. */
export const REFUSED_INPUTS = words("projectIds projectV2Ids subIssueUrl agentAssignment");

const CREDENTIAL_FIELDS = words("tempCloneToken verificationToken");

export interface Mutation {
  readonly name: string;
  readonly input: Table;
  /** Node ids. */
  readonly targets: readonly unknown[];
  /** The first of `REFUSED_INPUTS` that it has. */
  readonly refusedInput: string | undefined;
}

export interface GraphqlRequest {
  /** Of every operation, whichever the request names. */
  readonly mutations: readonly Mutation[];
  readonly readsCredential: boolean;
}

function fieldsOf(document: DocumentNode, operation: OperationDefinitionNode): FieldNode[] {
  const fragments = document.definitions.filter((it) => it.kind === Kind.FRAGMENT_DEFINITION);
  const sets = new Set<SelectionSetNode>([operation.selectionSet]);
  const fields: FieldNode[] = [];
  for (const { selections } of sets) {
    for (const selection of selections) {
      if (selection.kind === Kind.FIELD) fields.push(selection);
      else if (selection.kind === Kind.INLINE_FRAGMENT) sets.add(selection.selectionSet);
      else for (const it of fragments) if (it.name.value === selection.name.value) sets.add(it.selectionSet);
    }
  }
  return fields.filter(({ name }) => name.value !== "__typename");
}

const isGiven = (value: unknown): boolean => asList([value ?? []].flat()).length > 0;

function mutationsOf(document: DocumentNode, operation: OperationDefinitionNode, given: Table): Mutation[] {
  const defaults = (operation.variableDefinitions ?? []).flatMap(({ variable, defaultValue }) =>
    defaultValue ? [[variable.name.value, valueFromASTUntyped(defaultValue)]] : [],
  );
  const variables = Object.assign(Object.create(null), Object.fromEntries(defaults), given);
  return fieldsOf(document, operation).map((field) => {
    const argument = field.arguments?.find(({ name }) => name.value === "input");
    const input = asTable(argument && valueFromASTUntyped(argument.value, variables));
    return {
      name: field.name.value,
      input,
      targets: TARGET_INPUTS.map((name) => valueAt(input, name)).filter(isGiven),
      refusedInput: REFUSED_INPUTS.find((name) => isGiven(valueAt(input, name))),
    };
  });
}

/** Undefined if it is not one request that can be parsed. */
export function readGraphql(body: unknown): GraphqlRequest | undefined {
  const [query, written] = [valueAt(body, "query"), valueAt(body, "variables") ?? {}];
  const variables = typeof written === "string" ? strictJson(written || "{}") : written;
  if (typeof query !== "string" || !isTable(variables)) return undefined;
  // It also throws if the text nests too deeply for the stack.
  return orUndefined(() => {
    const document = parse(query, { noLocation: true, maxTokens: MOST_TOKENS });
    let readsCredential = false;
    visit(document, {
      Field({ name }) {
        readsCredential ||= CREDENTIAL_FIELDS.includes(name.value);
      },
    });
    const operations = document.definitions.filter((it) => it.kind === Kind.OPERATION_DEFINITION);
    const writing = operations.filter(({ operation }) => operation !== "query");
    return { mutations: writing.flatMap((it) => mutationsOf(document, it, variables)), readsCredential };
  });
}
