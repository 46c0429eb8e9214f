// Generated from contract/ by `make generate`. Do not edit.

export type Contract =
  | AcceptLearning
  | AcceptOutputs
  | AcceptedFrame
  | Add
  | AddDocumentRequest
  | AddedDocument
  | AgentStepSent
  | AgentStep
  | AggregateSent
  | Aggregate
  | AllOfSent
  | AllOf
  | AnswerStepSent
  | AnswerStep
  | AnyOfSent
  | AnyOf
  | ApiKey
  | Append
  | ApprovalStepSent
  | ApprovalStep
  | ApprovePlan
  | ApproveRepair
  | AssistantTurnCard
  | AuditEntry
  | AuditPage
  | BranchStepSent
  | BranchStep
  | BuildLearningCard
  | Call
  | CanvasFrame
  | CardFrame
  | CaseSent
  | Case
  | Catalogue
  | ChallengeCard
  | Change
  | ChangeSetCard
  | ChartStepSent
  | ChartStep
  | ChatSent
  | Chat
  | ChatInfo
  | ChatTurn
  | Checkpoint
  | CheckpointCard
  | ClassifyStepSent
  | ClassifyStep
  | CodeStepSent
  | CodeStep
  | ColumnsSent
  | Columns
  | ComparisonSent
  | Comparison
  | ComputeStepSent
  | ComputeStep
  | ConfirmResources
  | Connect
  | ConnectRequest
  | ConnectResult
  | ConnectionForm
  | ConnectionInfo
  | ConnectionList
  | ConnectionTest
  | ContinueAdjusting
  | Coverage
  | CurlLine
  | DecideRequest
  | Decision
  | DecisionCard
  | DedupeSent
  | Dedupe
  | DeltaFrame
  | Dependent
  | DependentList
  | Discard
  | Disconnect
  | Divergence
  | Document
  | DocumentTextStepSent
  | DocumentTextStep
  | EarlierTurnSent
  | EarlierTurn
  | EditCheck
  | EditDraft
  | EmailStepSent
  | EmailStep
  | ErrorBody
  | ErrorCard
  | ExampleSent
  | Example
  | ExampleResult
  | ExportedFile
  | ExtraInfo
  | ExtraList
  | ExtractFieldsStepSent
  | ExtractFieldsStep
  | ExtractPatternStepSent
  | ExtractPatternStep
  | FailStepSent
  | FailStep
  | Fallback
  | Fault
  | FieldChange
  | FilterSent
  | Filter
  | Fix
  | ForEachStepSent
  | ForEachStep
  | FormCard
  | FormField
  | FormInfo
  | FormatStepSent
  | FormatStep
  | FrameList
  | GrantedToolSent
  | GrantedTool
  | GroupSent
  | Group
  | History
  | HttpConnectionSent
  | HttpConnection
  | HttpStepSent
  | HttpStep
  | Identity
  | Inbox
  | InboxItem
  | IndexingProgress
  | InputSent
  | Input
  | InventoryItem
  | JoinSent
  | Join
  | JsonValue
  | KeepDraft
  | KeyInfo
  | KnowledgeBase
  | KnowledgeList
  | KnowledgeSearchStepSent
  | KnowledgeSearchStep
  | Limit
  | LiveChoice
  | LlmStepSent
  | LlmStep
  | LoopStepSent
  | LoopStep
  | McpConnectionSent
  | McpConnection
  | McpStepSent
  | McpStep
  | McpTool
  | MergeStepSent
  | MergeStep
  | Mismatch
  | ModelChoice
  | ModelForm
  | ModelInfo
  | ModelList
  | ModelSettings
  | ModelTest
  | ModelTrial
  | Need
  | Needs
  | NewTemplate
  | NextRuns
  | Note
  | NoticeCard
  | Notify
  | Offer
  | OnlyNewSent
  | OnlyNew
  | OpenWorkflow
  | OpenedCard
  | OpenedRecording
  | OutputStepSent
  | OutputStep
  | Parameter
  | ParseStepSent
  | ParseStep
  | ParsedValue
  | Passage
  | PcState
  | PictureStepSent
  | PictureStep
  | PinnedDecision
  | PlaceholderStepSent
  | PlaceholderStep
  | PlanCard
  | PlanItem
  | PlanNeeds
  | PlannedStep
  | PlannerTrace
  | Policy
  | Position
  | Positions
  | Preset
  | Preview
  | Proceed
  | ProgressFrame
  | PromptRequest
  | ProvideTestdata
  | ProviderOffer
  | ProviderOffers
  | PruneResult
  | PublicLink
  | Publication
  | PublishCard
  | PublishFile
  | PublishOutcome
  | PublishWorkflow
  | Question
  | ReadyStep
  | Redo
  | RefreshDraft
  | RefreshResources
  | RefusedFrame
  | Remove
  | Replace
  | Report
  | RerunRequest
  | ResolveRequest
  | Resource
  | ResourceList
  | ResourceRef
  | ResourceSelectCard
  | Restore
  | ResumeRequest
  | Retention
  | Retirement
  | RetrySent
  | Retry
  | RetryAfterRevert
  | Revert
  | RevertPreview
  | Revise
  | Revision
  | RevisionDiff
  | Rows
  | Run
  | RunDetail
  | RunFrame
  | RunList
  | RunNote
  | RunRequest
  | RunTest
  | SampleRequest
  | Say
  | ScheduleForm
  | ScheduleInfo
  | ScopeValue
  | ScopeValues
  | SearchResults
  | SecretInfo
  | SecretList
  | SecretValue
  | SelfCheckSent
  | SelfCheck
  | SendGoal
  | ServicePreset
  | SessionSnapshot
  | SessionView
  | SetAddress
  | Skill
  | SkillDetail
  | SkillList
  | SkillStepSent
  | SkillStep
  | SkillSummary
  | SkillVersion
  | SkillVersionInfo
  | SkipLearning
  | SmtpConnectionSent
  | SmtpConnection
  | SortSent
  | Sort
  | SortKeySent
  | SortKey
  | SpeechStepSent
  | SpeechStep
  | SqlConnectionSent
  | SqlConnection
  | SqlStepSent
  | SqlStep
  | Starter
  | StateFrame
  | StepAnswer
  | StepEvent
  | StepKind
  | StepRecord
  | Stop
  | SubAgentSent
  | SubAgent
  | Submission
  | SubmitRequirements
  | Summary
  | SummaryCard
  | TableStepSent
  | TableStep
  | TemplateList
  | TemplateStepSent
  | TemplateStep
  | TemplateSummary
  | TemplateTitle
  | TestResultCard
  | TranscribeStepSent
  | TranscribeStep
  | Transcript
  | Update
  | User
  | UserCard
  | VariablesStepSent
  | VariablesStep
  | Version
  | VersionList
  | WaitStepSent
  | WaitStep
  | WantedColumnSent
  | WantedColumn
  | WantedFieldSent
  | WantedField
  | WorkflowSent
  | Workflow
  | WorkflowChange
  | WorkflowFile
  | WorkflowList
  | WorkflowSummary
  | WorkflowTitle
  | WorkspaceInfo
  | WrittenPrompt
  | Frame;
/**
 * This interface was referenced by `undefined`'s JSON-Schema definition
 * via the `patternProperty` "^[A-Za-z_][A-Za-z0-9_]*$".
 *
 * This interface was referenced by `undefined`'s JSON-Schema definition
 * via the `patternProperty` "^[A-Za-z_][A-Za-z0-9_]*$".
 *
 * This interface was referenced by `undefined`'s JSON-Schema definition
 * via the `patternProperty` "^[A-Za-z_][A-Za-z0-9_]*$".
 *
 * This interface was referenced by `undefined`'s JSON-Schema definition
 * via the `patternProperty` "^[A-Za-z_][A-Za-z0-9_]*$".
 *
 * This interface was referenced by `undefined`'s JSON-Schema definition
 * via the `patternProperty` "^[A-Za-z_][A-Za-z0-9_]*$".
 *
 * This interface was referenced by `undefined`'s JSON-Schema definition
 * via the `patternProperty` "^[A-Za-z_][A-Za-z0-9_]*$".
 *
 * This interface was referenced by `undefined`'s JSON-Schema definition
 * via the `patternProperty` "^[A-Za-z_][A-Za-z0-9_]*$".
 *
 * This interface was referenced by `undefined`'s JSON-Schema definition
 * via the `patternProperty` "^[A-Za-z_][A-Za-z0-9_]*$".
 *
 * This interface was referenced by `undefined`'s JSON-Schema definition
 * via the `patternProperty` "^[A-Za-z_][A-Za-z0-9_]*$".
 *
 * This interface was referenced by `undefined`'s JSON-Schema definition
 * via the `patternProperty` "^[A-Za-z_][A-Za-z0-9_]*$".
 */
export type JsonValue = unknown;
/**
 * The conversation's program counter.
 */
export type PcState =
  | "capability_check"
  | "goal_analysis"
  | "initial_plan"
  | "resource_recommendation"
  | "plan_approval"
  | "execution"
  | "await_testdata"
  | "test_and_repair"
  | "diagnose"
  | "await_repair"
  | "review"
  | "publish"
  | "governance_feedback"
  | "await_learning"
  | "complete"
  | "reverted"
  | "impact_analysis";
export type Frame =
  CardFrame | StateFrame | CanvasFrame | RunFrame | ProgressFrame | DeltaFrame | AcceptedFrame | RefusedFrame;

/**
 * Save the workflow as a skill.
 */
export interface AcceptLearning {
  kind: "accept_learning";
  name?: string | null;
}
/**
 * After a change, take the new results as what the outdated examples expect.
 */
export interface AcceptOutputs {
  kind: "accept_outputs";
  hash: string;
}
/**
 * Unstored: the submission is on disk.
 */
export interface AcceptedFrame {
  kind: "accepted";
  id: string;
  repeat: boolean;
}
export interface Add {
  op: "add";
  step:
    | ComputeStepSent
    | TemplateStepSent
    | ParseStepSent
    | DocumentTextStepSent
    | FormatStepSent
    | ChartStepSent
    | TableStepSent
    | ExtractPatternStepSent
    | CodeStepSent
    | BranchStepSent
    | MergeStepSent
    | ForEachStepSent
    | LoopStepSent
    | VariablesStepSent
    | OutputStepSent
    | AnswerStepSent
    | FailStepSent
    | PlaceholderStepSent
    | WaitStepSent
    | ApprovalStepSent
    | SkillStepSent
    | LlmStepSent
    | ClassifyStepSent
    | ExtractFieldsStepSent
    | AgentStepSent
    | TranscribeStepSent
    | SpeechStepSent
    | PictureStepSent
    | KnowledgeSearchStepSent
    | HttpStepSent
    | EmailStepSent
    | SqlStepSent
    | McpStepSent;
  /**
   * The step whose body takes it.
   */
  parent?: string | null;
  /**
   * Its place among its siblings; last when absent.
   */
  index?: number | null;
  /**
   * Puts it on the wire from its `after` to this step, which then follows it instead.
   */
  before?: string | null;
}
/**
 * Work out named values; each can read the ones before it as `id.name`.
 */
export interface ComputeStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "compute";
  values: {
    [k: string]: JsonValue;
  };
}
/**
 * Try again after a failure that may pass, such as a time-out or a busy service.
 */
export interface RetrySent {
  /**
   * The first included; 1 is no retry.
   */
  attempts?: number;
  /**
   * Seconds before the second attempt.
   */
  delay?: number;
  /**
   * Each delay is this many times the one before.
   */
  backoff?: number;
  /**
   * Seconds for all attempts together.
   */
  within?: number;
}
/**
 * Go on as if the step had given these outputs; those left out are null.
 */
export interface Fallback {
  default: {
    [k: string]: JsonValue;
  };
}
/**
 * Fill in a text.
 */
export interface TemplateStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "template";
  text: string;
  /**
   * When it is `lenient`, the text is plain Jinja2, and reads only these.
   */
  names?: {
    [k: string]: JsonValue;
  };
}
/**
 * Read a text or a file: CSV or a workbook into rows (a blank is null), JSON or XML into a value, HTML into the
 * elements selected, or an RSS or Atom feed into rows of id, title, link, published, author and summary.
 */
export interface ParseStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "parse";
  text: string;
  /**
   * `csv` also reads Excel.
   */
  format?: "csv" | "json" | "html" | "xml" | "feed";
  /**
   * Columns that must be there, with their types. Case and stray spaces are ignored.
   */
  columns?: {
    [k: string]: "text" | "number" | "boolean" | "date";
  };
  /**
   * `infer` makes all-number columns numbers; `text` keeps every cell as text.
   */
  other_columns?: "infer" | "text";
  /**
   * Of a workbook; when empty, the one with the columns.
   */
  sheet?: string;
  /**
   * The header's line; 0 if there is none.
   */
  header_row?: number | null;
  /**
   * The first line of data, if more header is above it.
   */
  data_row?: number | null;
  /**
   * What becomes of rows called Total. When empty, those that add up are left out.
   */
  total_rows?: ("keep" | "drop") | null;
  /**
   * Of a file that is not UTF-8, such as `windows-1250`.
   */
  encoding?: string;
  /**
   * One character, or `tab`.
   */
  separator?: string;
  decimal_mark?: ("." | ",") | null;
  date_order?: ("day_first" | "month_first") | null;
  /**
   * CSS for HTML; for XML, a path such as `orders/order`.
   */
  selector?: string;
  /**
   * For HTML, what to take from each element: `h2` for a text, `a@href` for an attribute.
   */
  fields?: {
    [k: string]: string;
  };
}
/**
 * The text of a file or a list of files: PDF, Office, HTML or text. Scans and pictures are read by OCR.
 */
export interface DocumentTextStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "document_text";
  file: string;
}
/**
 * Write rows as CSV or XLSX, any value as JSON, or Markdown as a document or slides. CSV and JSON give `text`
 * unless there is a `file_name`; the others give `file`.
 */
export interface FormatStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "format";
  data: JsonValue;
  format?: "csv" | "json" | "xlsx" | "pdf" | "docx" | "pptx" | "html" | "md";
  /**
   * The columns in order; the rows' own when empty.
   */
  columns?: string[];
  file_name?: string;
  pictures?: JsonValue;
}
/**
 * Draw rows as a chart, or SVG or Mermaid text as a picture, in a PNG file.
 */
export interface ChartStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "chart";
  rows?: JsonValue;
  type?: "bar" | "line" | "pie" | "scatter";
  /**
   * The column of labels, dates or numbers.
   */
  x?: string;
  /**
   * The column of numbers, or several.
   */
  y?: string | string[];
  /**
   * A column whose values each get a colour.
   */
  series?: string;
  /**
   * Drawn above the chart.
   */
  heading?: string;
  /**
   * SVG or Mermaid, in place of rows.
   */
  source?: string;
  file_name?: string;
}
/**
 * Apply operations, in order, to a list of rows.
 */
export interface TableStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "table";
  rows: JsonValue;
  operations: (
    FilterSent | SortSent | Limit | DedupeSent | OnlyNewSent | GroupSent | JoinSent | Append | ColumnsSent
  )[];
}
/**
 * Keep the rows that meet a condition.
 */
export interface FilterSent {
  op: "filter";
  where: ComparisonSent | AllOfSent | AnyOfSent;
}
/**
 * Compares by value. Ordering unlike types is an error; ordering a null is false.
 */
export interface ComparisonSent {
  left: JsonValue;
  op:
    | "=="
    | "!="
    | ">"
    | ">="
    | "<"
    | "<="
    | "contains"
    | "not contains"
    | "starts with"
    | "ends with"
    | "matches"
    | "in"
    | "not in"
    | "empty"
    | "not empty";
  right?: JsonValue;
  ignore_case?: boolean;
  /**
   * Nothing is converted, and a wrong type fails. Null is not even unequal; 0 and false are empty.
   */
  strict?: boolean;
}
export interface AllOfSent {
  /**
   * @minItems 1
   */
  all: (ComparisonSent | AllOfSent | AnyOfSent)[];
}
export interface AnyOfSent {
  /**
   * @minItems 1
   */
  any: (ComparisonSent | AllOfSent | AnyOfSent)[];
}
/**
 * Order rows by value; ties keep their order, text ignores case, blanks go last.
 */
export interface SortSent {
  op: "sort";
  /**
   * @minItems 1
   */
  by: SortKeySent[];
}
export interface SortKeySent {
  value: JsonValue;
  descending?: boolean;
  /**
   * Order text by its characters' codes.
   */
  strict?: boolean;
}
/**
 * Keep the first rows.
 */
export interface Limit {
  op: "limit";
  count: JsonValue;
}
/**
 * Keep one row for each key. Rows with a blank key are all kept.
 */
export interface DedupeSent {
  op: "dedupe";
  /**
   * The key; the whole row when empty.
   */
  by?: JsonValue[];
  ignore_case?: boolean;
  keep?: "first" | "last";
}
/**
 * Keep the rows that no earlier run has sent or output; one for each key. In a test, all are new.
 */
export interface OnlyNewSent {
  op: "only_new";
  /**
   * What identifies a row; the whole row when empty.
   */
  by?: JsonValue[];
}
/**
 * One row for each key, in order of first appearance. With no key, one row for the whole table.
 */
export interface GroupSent {
  op: "group";
  by?: {
    [k: string]: JsonValue;
  };
  aggregates?: {
    [k: string]: AggregateSent;
  };
}
/**
 * Nulls are skipped. `count` with no `of` counts rows.
 */
export interface AggregateSent {
  fn: "sum" | "count" | "count_distinct" | "average" | "min" | "max" | "first" | "list";
  of?: JsonValue;
}
/**
 * Look each row up in another table; its match goes into the new column `into`.
 */
export interface JoinSent {
  op: "join";
  other: JsonValue;
  key: JsonValue;
  other_key: JsonValue;
  /**
   * `all` gives null where nothing matches; `unmatched` adds no column; `both` is `all`, and then each unmatched row of `other`, with null in every column but `into`.
   */
  keep?: "all" | "matched" | "unmatched" | "both";
  /**
   * Where a row has several: `one` fails, and `all` repeats the row for each.
   */
  matches?: "one" | "all" | "first";
  into?: string;
  ignore_case?: boolean;
}
/**
 * Add the rows of another table at the end. A column that only one table has is null in the other's rows.
 */
export interface Append {
  op: "append";
  other: JsonValue;
}
/**
 * Compute, rename, pick or drop columns.
 */
export interface ColumnsSent {
  op: "columns";
  set?: {
    [k: string]: JsonValue;
  };
  /**
   * Keep only the columns in `set`.
   */
  only?: boolean;
  drop?: string[];
}
/**
 * Find every match of a regular expression: its one group if it has one, an object for named groups.
 */
export interface ExtractPatternStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "extract_pattern";
  text: string;
  pattern: string;
  ignore_case?: boolean;
}
/**
 * Run sandboxed Python: `main` takes the inputs by name and returns a dict of the outputs.
 */
export interface CodeStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "code";
  inputs?: {
    [k: string]: JsonValue;
  };
  code: string;
  outputs: string[];
  /**
   * What an output must be, unless it is null.
   */
  types?: {
    /**
     * This interface was referenced by `undefined`'s JSON-Schema definition
     * via the `patternProperty` "^[A-Za-z_][A-Za-z0-9_]*$".
     */
    [k: string]:
      | "text"
      | "number"
      | "boolean"
      | "object"
      | "list of text"
      | "list of number"
      | "list of boolean"
      | "list of object";
  };
  /**
   * Python made during the run, such as a model's. It runs first, so `code` can use what it defines.
   */
  definitions?: string;
}
/**
 * Leave by the first case that holds, or by `else`.
 */
export interface BranchStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "branch";
  /**
   * @minItems 1
   */
  cases: CaseSent[];
}
export interface CaseSent {
  name: string;
  when: ComparisonSent | AllOfSent | AnyOfSent;
}
/**
 * Rejoin branches: give the first value whose steps were not skipped.
 */
export interface MergeStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "merge";
  /**
   * @minItems 1
   */
  values: JsonValue[];
}
/**
 * Run the body for each item, which it reads as `id.item` and `id.index`; results keep the items' order.
 */
export interface ForEachStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  steps?: (
    | ComputeStepSent
    | TemplateStepSent
    | ParseStepSent
    | DocumentTextStepSent
    | FormatStepSent
    | ChartStepSent
    | TableStepSent
    | ExtractPatternStepSent
    | CodeStepSent
    | BranchStepSent
    | MergeStepSent
    | ForEachStepSent
    | LoopStepSent
    | VariablesStepSent
    | OutputStepSent
    | AnswerStepSent
    | FailStepSent
    | PlaceholderStepSent
    | WaitStepSent
    | ApprovalStepSent
    | SkillStepSent
    | LlmStepSent
    | ClassifyStepSent
    | ExtractFieldsStepSent
    | AgentStepSent
    | TranscribeStepSent
    | SpeechStepSent
    | PictureStepSent
    | KnowledgeSearchStepSent
    | HttpStepSent
    | EmailStepSent
    | SqlStepSent
    | McpStepSent
  )[];
  kind: "for_each";
  items: JsonValue;
  collect?: JsonValue;
  /**
   * Join the results if all but nulls are lists.
   */
  flatten?: boolean;
  /**
   * Unless it stops, it also gives `errors`.
   */
  on_item_error?: "stop" | "keep_null" | "skip";
}
/**
 * Repeat the body, which reads its round as `id.index`, from 0. Variables carry values between rounds.
 */
export interface LoopStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  steps?: (
    | ComputeStepSent
    | TemplateStepSent
    | ParseStepSent
    | DocumentTextStepSent
    | FormatStepSent
    | ChartStepSent
    | TableStepSent
    | ExtractPatternStepSent
    | CodeStepSent
    | BranchStepSent
    | MergeStepSent
    | ForEachStepSent
    | LoopStepSent
    | VariablesStepSent
    | OutputStepSent
    | AnswerStepSent
    | FailStepSent
    | PlaceholderStepSent
    | WaitStepSent
    | ApprovalStepSent
    | SkillStepSent
    | LlmStepSent
    | ClassifyStepSent
    | ExtractFieldsStepSent
    | AgentStepSent
    | TranscribeStepSent
    | SpeechStepSent
    | PictureStepSent
    | KnowledgeSearchStepSent
    | HttpStepSent
    | EmailStepSent
    | SqlStepSent
    | McpStepSent
  )[];
  kind: "loop";
  /**
   * Tested after each round.
   */
  until?: ComparisonSent | AllOfSent | AnyOfSent | null;
  /**
   * Reaching it with `until` unmet is a failure.
   */
  max_rounds?: number;
  /**
   * Also test `until` before the first round.
   */
  test_first?: boolean;
  /**
   * With `stop`, reaching `max_rounds` is no failure.
   */
  at_limit?: "fail" | "stop";
}
/**
 * Change the workflow's variables, in order; they are read as `vars.name`.
 */
export interface VariablesStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "variables";
  set: {
    [k: string]: JsonValue;
  };
}
/**
 * Add values to the run's outputs.
 */
export interface OutputStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "output";
  values: {
    [k: string]: JsonValue;
  };
}
/**
 * Add text to the reply, which is the output `answer`. Texts are joined as they are; a file is attached.
 */
export interface AnswerStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "answer";
  text: string;
}
/**
 * End the run as failed, with a message that whoever started it is shown.
 */
export interface FailStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "fail";
  message: string;
}
/**
 * Stands for an imported step that cannot run here. It fails when reached, and bars publishing.
 */
export interface PlaceholderStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "placeholder";
  /**
   * What the step was.
   */
  was: string;
  /**
   * Why it cannot run here.
   */
  reason: string;
  /**
   * The values that it was given.
   */
  reads?: {
    [k: string]: JsonValue;
  };
  /**
   * The names that later steps read from it.
   */
  outputs?: string[];
  /**
   * Its named ways out, if it branches.
   */
  ways?: string[];
  /**
   * Its settings as they were, kept for export.
   */
  settings?: {
    [k: string]: JsonValue;
  };
}
/**
 * Wait for `seconds`, till the time `at`, or `until` a condition holds, which may read a polled reply.
 */
export interface WaitStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "wait";
  seconds?: JsonValue;
  /**
   * A time with its zone, such as 2030-01-31T09:00Z.
   */
  at?: string | null;
  /**
   * Reads what the step gives, such as `id.json`.
   */
  until?: ComparisonSent | AllOfSent | AnyOfSent | null;
  /**
   * Read with GET before each test of `until`.
   */
  url?: string | null;
  headers?: {
    [k: string]: string;
  };
  /**
   * Seconds between tests of `until`.
   */
  every?: number;
  /**
   * Seconds after which an unmet `until` is a failure.
   */
  timeout?: number;
}
/**
 * Ask a person, who may edit the value. Leaves by `approved`, `rejected` or, with a time-out, `timed_out`.
 */
export interface ApprovalStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "approval";
  question: string;
  value?: JsonValue;
  /**
   * Seconds.
   */
  timeout?: number | null;
}
/**
 * Run one version of a saved skill as part of this run, and give its outputs.
 */
export interface SkillStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "skill";
  skill: string;
  version: number;
  inputs?: {
    [k: string]: JsonValue;
  };
  /**
   * Checked against the skill. Without it, it counts as a write.
   */
  only_reads?: boolean;
}
/**
 * Ask a model to write: summarise, translate, draft, answer, describe a picture.
 */
export interface LlmStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  /**
   * A saved model's name. Empty: the one in use.
   */
  model?: string;
  /**
   * Its settings in another program, kept for export.
   */
  imported?: {
    [k: string]: JsonValue;
  };
  /**
   * Standing instructions.
   */
  system?: string;
  /**
   * Higher is more varied. Empty: the model's.
   */
  temperature?: number | null;
  /**
   * A note to write the prompt from. A run does not send it.
   */
  hint?: string;
  /**
   * A skill whose goal and steps are given as instructions.
   */
  follow?: SkillVersion | null;
  /**
   * Texts, values, files or lists of files, by name. The model sees pictures, scans and figures.
   */
  attachments?: {
    [k: string]: JsonValue;
  };
  history?: JsonValue;
  /**
   * Have the model sum the history up first.
   */
  compact_history?: boolean;
  /**
   * They work at the same time, and this step merges their answers.
   *
   * @maxItems 8
   */
  sub_agents?: SubAgentSent[];
  /**
   * The model judges its answer; gives `check`.
   */
  self_check?: SelfCheckSent | null;
  kind: "llm";
  prompt: string;
  /**
   * If given, `json` is a value that fits it.
   */
  json_schema?: {
    [k: string]: JsonValue;
  } | null;
}
export interface SkillVersion {
  skill: string;
  version: number;
}
export interface SubAgentSent {
  /**
   * Its part of the task.
   */
  prompt: string;
  /**
   * A saved model's name. Empty: the step's.
   */
  model?: string;
}
export interface SelfCheckSent {
  /**
   * What a good answer must do.
   */
  criteria: string;
  redos?: number;
}
/**
 * Have a model choose one class for a text. `id.CLASS` is taken for that class, and plain `id` for any.
 */
export interface ClassifyStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  /**
   * A saved model's name. Empty: the one in use.
   */
  model?: string;
  /**
   * Its settings in another program, kept for export.
   */
  imported?: {
    [k: string]: JsonValue;
  };
  text?: string | null;
  /**
   * Texts, values, files or lists of files, by name. The model sees pictures, scans and figures.
   */
  attachments?: {
    [k: string]: JsonValue;
  };
  kind: "classify";
  /**
   * Each class's name, and what belongs in it.
   */
  classes: {
    /**
     * This interface was referenced by `undefined`'s JSON-Schema definition
     * via the `patternProperty` "^\S(.*\S)?$".
     */
    [k: string]: string;
  };
  instructions?: string;
}
/**
 * Have a model read typed fields from a text or picture. Each is `id.name`: null if absent, `[]` for a table.
 */
export interface ExtractFieldsStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  /**
   * A saved model's name. Empty: the one in use.
   */
  model?: string;
  /**
   * Its settings in another program, kept for export.
   */
  imported?: {
    [k: string]: JsonValue;
  };
  text?: string | null;
  /**
   * Texts, values, files or lists of files, by name. The model sees pictures, scans and figures.
   */
  attachments?: {
    [k: string]: JsonValue;
  };
  kind: "extract_fields";
  fields: {
    [k: string]: WantedFieldSent;
  };
  instructions?: string;
}
/**
 * This interface was referenced by `undefined`'s JSON-Schema definition
 * via the `patternProperty` "^[A-Za-z_][A-Za-z0-9_]*$".
 */
export interface WantedFieldSent {
  /**
   * date: YYYY-MM-DD.
   */
  type?: "text" | "number" | "boolean" | "date" | "list" | "table";
  description?: string;
  /**
   * Of a list.
   */
  items?: ("text" | "number" | "boolean" | "date") | null;
  /**
   * Of a table, which is a list of rows.
   */
  columns?: {
    [k: string]: WantedColumnSent;
  };
}
/**
 * This interface was referenced by `undefined`'s JSON-Schema definition
 * via the `patternProperty` "^\S(.*\S)?$".
 */
export interface WantedColumnSent {
  type?: "text" | "number" | "boolean" | "date";
  description?: string;
}
/**
 * Have a model pursue the goal in `prompt` with tools. Only for work whose steps cannot be known beforehand.
 */
export interface AgentStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  /**
   * A saved model's name. Empty: the one in use.
   */
  model?: string;
  /**
   * Its settings in another program, kept for export.
   */
  imported?: {
    [k: string]: JsonValue;
  };
  /**
   * Standing instructions.
   */
  system?: string;
  /**
   * Higher is more varied. Empty: the model's.
   */
  temperature?: number | null;
  /**
   * A note to write the prompt from. A run does not send it.
   */
  hint?: string;
  /**
   * A skill whose goal and steps are given as instructions.
   */
  follow?: SkillVersion | null;
  /**
   * Texts, values, files or lists of files, by name. The model sees pictures, scans and figures.
   */
  attachments?: {
    [k: string]: JsonValue;
  };
  history?: JsonValue;
  /**
   * Have the model sum the history up first.
   */
  compact_history?: boolean;
  /**
   * They work at the same time, and this step merges their answers.
   *
   * @maxItems 8
   */
  sub_agents?: SubAgentSent[];
  /**
   * The model judges its answer; gives `check`.
   */
  self_check?: SelfCheckSent | null;
  kind: "agent";
  prompt: string;
  tools?: ("http_get" | "code" | "files")[];
  /**
   * Skills that it may use as tools.
   */
  may_call?: SkillVersion[];
  mcp_tools?: GrantedToolSent[];
  /**
   * Bases to search.
   */
  knowledge?: string[];
  max_turns?: number;
  /**
   * Read and written, over all its requests.
   */
  max_tokens?: number;
}
export interface GrantedToolSent {
  connection: string;
  tool: string;
  /**
   * Marks the tool as changing nothing.
   */
  only_reads?: boolean;
}
/**
 * Write down the speech in an audio or video file, or a list of them.
 */
export interface TranscribeStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  /**
   * A saved model's name. Empty: the one in use.
   */
  model?: string;
  /**
   * Its settings in another program, kept for export.
   */
  imported?: {
    [k: string]: JsonValue;
  };
  /**
   * The endpoint's name for the model that does this. Empty: the usual one.
   */
  model_id?: string;
  kind: "transcribe";
  file: JsonValue;
  /**
   * A code such as `en`. Empty: detected.
   */
  language?: string;
}
/**
 * Read a text aloud, into an audio file.
 */
export interface SpeechStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  /**
   * A saved model's name. Empty: the one in use.
   */
  model?: string;
  /**
   * Its settings in another program, kept for export.
   */
  imported?: {
    [k: string]: JsonValue;
  };
  /**
   * The endpoint's name for the model that does this. Empty: the usual one.
   */
  model_id?: string;
  kind: "speech";
  text: string;
  /**
   * Such as `shimmer` or `echo`.
   */
  voice?: string;
  /**
   * Empty: the step's id.
   */
  file_name?: string;
}
/**
 * Have a model draw a picture.
 */
export interface PictureStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  /**
   * A saved model's name. Empty: the one in use.
   */
  model?: string;
  /**
   * Its settings in another program, kept for export.
   */
  imported?: {
    [k: string]: JsonValue;
  };
  /**
   * The endpoint's name for the model that does this. Empty: the usual one.
   */
  model_id?: string;
  kind: "picture";
  prompt: string;
  /**
   * Such as `1536x1024`.
   */
  size?: string;
  /**
   * Empty: the step's id.
   */
  file_name?: string;
}
/**
 * Find passages in a knowledge base. `text` has them numbered [1], [2] with sources, for an llm to cite.
 */
export interface KnowledgeSearchStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "knowledge_search";
  base: string;
  query: string;
  limit?: number;
  /**
   * Its settings in another program, kept for export.
   */
  imported?: {
    [k: string]: JsonValue;
  };
}
/**
 * Send a request. Values put into the URL are percent-encoded, unless one begins it.
 */
export interface HttpStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "http";
  /**
   * It adds its key, and `url` is a path under it.
   */
  connection?: string;
  method?: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE";
  url: string;
  query?: {
    [k: string]: JsonValue;
  };
  headers?: {
    [k: string]: string;
  };
  body?: JsonValue;
  /**
   * `json_text` is JSON written as one text.
   */
  body_as?: "json" | "form" | "text" | "multipart" | "file" | "json_text";
  /**
   * Statuses besides 2xx that are no failure.
   */
  accept?: number[] | "any";
  /**
   * Seconds.
   */
  timeout?: number;
  /**
   * Marks a POST or the like as changing nothing.
   */
  only_reads?: boolean;
}
/**
 * Send mail. `to`, `cc` and `bcc` are each an address or a list of them.
 */
export interface EmailStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "email";
  connection: string;
  to: JsonValue;
  cc?: JsonValue;
  bcc?: JsonValue;
  subject: string;
  text: string;
  /**
   * Of `text`; it can insert pictures.
   */
  format?: "plain" | "markdown" | "html";
  attachments?: JsonValue;
  pictures?: JsonValue;
}
/**
 * Run one SQL statement. It is no template: write `:name`, and give the value in `parameters`.
 */
export interface SqlStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "sql";
  connection: string;
  statement: string;
  parameters?: {
    [k: string]: JsonValue;
  };
  /**
   * Needed to insert, update or delete.
   */
  changes?: boolean;
  /**
   * More is a failure.
   */
  max_rows?: number;
  /**
   * Seconds.
   */
  timeout?: number;
}
/**
 * Call a tool of an MCP server.
 */
export interface McpStepSent {
  id: string;
  title?: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after?: string[];
  retry?: RetrySent | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent?: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error?: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient?: boolean;
  kind: "mcp";
  connection: string;
  tool: string;
  arguments?: {
    [k: string]: JsonValue;
  };
  /**
   * Seconds.
   */
  timeout?: number;
  /**
   * Marks the tool as changing nothing.
   */
  only_reads?: boolean;
}
export interface AddDocumentRequest {
  name: string;
  /**
   * What to do if a different document has that name.
   */
  if_taken: "refuse" | "replace" | "keep_both";
}
export interface AddedDocument {
  document: Document;
  /**
   * A different document of that name is gone.
   */
  replaced: boolean;
  /**
   * The base had this document already.
   */
  unchanged: boolean;
  /**
   * Why it was not embedded, although that was wanted.
   */
  note: string | null;
}
export interface Document {
  name: string;
  passages: number;
  /**
   * How many pages of a PDF had text.
   */
  pages: number | null;
  /**
   * The model that embedded it. None: it is found by its words alone.
   */
  embedder: string | null;
  added_at: string;
}
/**
 * Have a model pursue the goal in `prompt` with tools. Only for work whose steps cannot be known beforehand.
 */
export interface AgentStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  /**
   * A saved model's name. Empty: the one in use.
   */
  model: string;
  /**
   * Its settings in another program, kept for export.
   */
  imported: {
    [k: string]: JsonValue;
  };
  /**
   * Standing instructions.
   */
  system: string;
  /**
   * Higher is more varied. Empty: the model's.
   */
  temperature: number | null;
  /**
   * A note to write the prompt from. A run does not send it.
   */
  hint: string;
  /**
   * A skill whose goal and steps are given as instructions.
   */
  follow: SkillVersion | null;
  /**
   * Texts, values, files or lists of files, by name. The model sees pictures, scans and figures.
   */
  attachments: {
    [k: string]: JsonValue;
  };
  history: JsonValue;
  /**
   * Have the model sum the history up first.
   */
  compact_history: boolean;
  /**
   * They work at the same time, and this step merges their answers.
   *
   * @maxItems 8
   */
  sub_agents: SubAgent[];
  /**
   * The model judges its answer; gives `check`.
   */
  self_check: SelfCheck | null;
  kind: "agent";
  prompt: string;
  tools: ("http_get" | "code" | "files")[];
  /**
   * Skills that it may use as tools.
   */
  may_call: SkillVersion[];
  mcp_tools: GrantedTool[];
  /**
   * Bases to search.
   */
  knowledge: string[];
  max_turns: number;
  /**
   * Read and written, over all its requests.
   */
  max_tokens: number;
}
/**
 * Try again after a failure that may pass, such as a time-out or a busy service.
 */
export interface Retry {
  /**
   * The first included; 1 is no retry.
   */
  attempts: number;
  /**
   * Seconds before the second attempt.
   */
  delay: number;
  /**
   * Each delay is this many times the one before.
   */
  backoff: number;
  /**
   * Seconds for all attempts together.
   */
  within: number;
}
export interface SubAgent {
  /**
   * Its part of the task.
   */
  prompt: string;
  /**
   * A saved model's name. Empty: the step's.
   */
  model: string;
}
export interface SelfCheck {
  /**
   * What a good answer must do.
   */
  criteria: string;
  redos: number;
}
export interface GrantedTool {
  connection: string;
  tool: string;
  /**
   * Marks the tool as changing nothing.
   */
  only_reads: boolean;
}
/**
 * Nulls are skipped. `count` with no `of` counts rows.
 */
export interface Aggregate {
  fn: "sum" | "count" | "count_distinct" | "average" | "min" | "max" | "first" | "list";
  of: JsonValue;
}
export interface AllOf {
  /**
   * @minItems 1
   */
  all: (Comparison | AllOf | AnyOf)[];
}
/**
 * Compares by value. Ordering unlike types is an error; ordering a null is false.
 */
export interface Comparison {
  left: JsonValue;
  op:
    | "=="
    | "!="
    | ">"
    | ">="
    | "<"
    | "<="
    | "contains"
    | "not contains"
    | "starts with"
    | "ends with"
    | "matches"
    | "in"
    | "not in"
    | "empty"
    | "not empty";
  right: JsonValue;
  ignore_case: boolean;
  /**
   * Nothing is converted, and a wrong type fails. Null is not even unequal; 0 and false are empty.
   */
  strict: boolean;
}
export interface AnyOf {
  /**
   * @minItems 1
   */
  any: (Comparison | AllOf | AnyOf)[];
}
/**
 * Add text to the reply, which is the output `answer`. Texts are joined as they are; a file is attached.
 */
export interface AnswerStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "answer";
  text: string;
}
export interface ApiKey {
  api_key: string;
}
/**
 * Ask a person, who may edit the value. Leaves by `approved`, `rejected` or, with a time-out, `timed_out`.
 */
export interface ApprovalStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "approval";
  question: string;
  value: JsonValue;
  /**
   * Seconds.
   */
  timeout: number | null;
}
/**
 * Build exactly the plan with this hash.
 */
export interface ApprovePlan {
  kind: "approve_plan";
  hash: string;
  /**
   * Needed when the plan leaves something out or is suspect.
   */
  waive?: boolean;
}
/**
 * Apply exactly the repair with this hash, and test again.
 */
export interface ApproveRepair {
  kind: "approve_repair";
  hash: string;
}
/**
 * A planner's words, with the trace of what it did.
 */
export interface AssistantTurnCard {
  kind: "assistant_turn";
  text: string;
  work: PlannerTrace;
}
/**
 * What a planner really did to reach an answer.
 */
export interface PlannerTrace {
  planner: string;
  trace: string[];
  model_calls: number;
  input_tokens: number;
  output_tokens: number;
  milliseconds: number;
}
export interface AuditEntry {
  number: number;
  at: string;
  actor: string;
  kind:
    "approval" | "revert" | "waiver" | "publish" | "workflow" | "run" | "secret" | "account" | "policy" | "retention";
  /**
   * The workflow, run, secret or user that it concerns.
   */
  subject: string;
  text: string;
  hash: string | null;
  /**
   * The present title of the workflow that is its subject.
   */
  title: string | null;
}
export interface AuditPage {
  entries: AuditEntry[];
  /**
   * The `before` of the next, older page.
   */
  next: number | null;
}
/**
 * Leave by the first case that holds, or by `else`.
 */
export interface BranchStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "branch";
  /**
   * @minItems 1
   */
  cases: Case[];
}
export interface Case {
  name: string;
  when: Comparison | AllOf | AnyOf;
}
/**
 * The skill that this build can become, or became.
 */
export interface BuildLearningCard {
  kind: "build_learning";
  name: string;
  steps: number;
  examples: number;
  saved_version: number | null;
  parameters: Parameter[];
  /**
   * Why it was saved with no parameters after all.
   */
  unlifted: string;
}
/**
 * A constant that a skill's goal names and its steps hold. It is an optional input, with this value as default.
 */
export interface Parameter {
  name: string;
  type: "number" | "text" | "address";
  value: number | string;
  /**
   * As the goal spells it.
   */
  said: string;
  /**
   * Where the goal does.
   */
  start: number;
  /**
   * The goal says 15% where the steps hold 0.15.
   */
  percent: boolean;
}
/**
 * A write to the outside. As an expectation, only the keys given are compared.
 */
export interface Call {
  method?: string;
  path?: string;
  json?: JsonValue;
}
/**
 * The whole canvas; it replaces the one before.
 */
export interface CanvasFrame {
  seq: number;
  turn: number;
  kind: "canvas";
  revision: number;
  hash: string;
  draft: Workflow;
  problems: Fault[];
  /**
   * The plan or repair that waits for approval.
   */
  ghost: Workflow | null;
  /**
   * From the draft to the ghost.
   */
  changes: Change[];
  downstream: string[];
}
/**
 * Templates read `inputs.name`, `vars.name`, `now`, and `step.output` of any step upstream.
 */
export interface Workflow {
  name: string;
  title: string;
  goal: string;
  chat: Chat | null;
  /**
   * As imported workflows expect: undeclared inputs are dropped, and a run may give no output.
   */
  lenient: boolean;
  /**
   * A template's stand-ins, under example.com. It is not published while a step calls their host.
   */
  sample_addresses: string[];
  inputs: {
    [k: string]: Input;
  };
  /**
   * Each variable's first value.
   */
  variables: {
    [k: string]: JsonValue;
  };
  steps: (
    | ComputeStep
    | TemplateStep
    | ParseStep
    | DocumentTextStep
    | FormatStep
    | ChartStep
    | TableStep
    | ExtractPatternStep
    | CodeStep
    | BranchStep
    | MergeStep
    | ForEachStep
    | LoopStep
    | VariablesStep
    | OutputStep
    | AnswerStep
    | FailStep
    | PlaceholderStep
    | WaitStep
    | ApprovalStep
    | SkillStep
    | LlmStep
    | ClassifyStep
    | ExtractFieldsStep
    | AgentStep
    | TranscribeStep
    | SpeechStep
    | PictureStep
    | KnowledgeSearchStep
    | HttpStep
    | EmailStep
    | SqlStep
    | McpStep
  )[];
  notes: Note[];
  /**
   * @maxItems 200
   */
  examples: Example[];
}
/**
 * A message in and an answer out. Variables keep their values from one message of a conversation to the next.
 */
export interface Chat {
  /**
   * The text input that carries what the person wrote.
   */
  message: string;
  /**
   * What is said first. `{{name}}` shows that input.
   */
  opening: string;
  /**
   * First messages to offer.
   */
  suggestions: string[];
}
export interface Input {
  type: "text" | "number" | "boolean" | "list" | "object" | "file" | "files" | "any";
  description: string;
  required: boolean;
  default: JsonValue;
  /**
   * The only texts allowed.
   */
  options: string[];
  /**
   * Of a text.
   */
  max_length: number | null;
}
/**
 * Work out named values; each can read the ones before it as `id.name`.
 */
export interface ComputeStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "compute";
  values: {
    [k: string]: JsonValue;
  };
}
/**
 * Fill in a text.
 */
export interface TemplateStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "template";
  text: string;
  /**
   * When it is `lenient`, the text is plain Jinja2, and reads only these.
   */
  names: {
    [k: string]: JsonValue;
  };
}
/**
 * Read a text or a file: CSV or a workbook into rows (a blank is null), JSON or XML into a value, HTML into the
 * elements selected, or an RSS or Atom feed into rows of id, title, link, published, author and summary.
 */
export interface ParseStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "parse";
  text: string;
  /**
   * `csv` also reads Excel.
   */
  format: "csv" | "json" | "html" | "xml" | "feed";
  /**
   * Columns that must be there, with their types. Case and stray spaces are ignored.
   */
  columns: {
    [k: string]: "text" | "number" | "boolean" | "date";
  };
  /**
   * `infer` makes all-number columns numbers; `text` keeps every cell as text.
   */
  other_columns: "infer" | "text";
  /**
   * Of a workbook; when empty, the one with the columns.
   */
  sheet: string;
  /**
   * The header's line; 0 if there is none.
   */
  header_row: number | null;
  /**
   * The first line of data, if more header is above it.
   */
  data_row: number | null;
  /**
   * What becomes of rows called Total. When empty, those that add up are left out.
   */
  total_rows: ("keep" | "drop") | null;
  /**
   * Of a file that is not UTF-8, such as `windows-1250`.
   */
  encoding: string;
  /**
   * One character, or `tab`.
   */
  separator: string;
  decimal_mark: ("." | ",") | null;
  date_order: ("day_first" | "month_first") | null;
  /**
   * CSS for HTML; for XML, a path such as `orders/order`.
   */
  selector: string;
  /**
   * For HTML, what to take from each element: `h2` for a text, `a@href` for an attribute.
   */
  fields: {
    [k: string]: string;
  };
}
/**
 * The text of a file or a list of files: PDF, Office, HTML or text. Scans and pictures are read by OCR.
 */
export interface DocumentTextStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "document_text";
  file: string;
}
/**
 * Write rows as CSV or XLSX, any value as JSON, or Markdown as a document or slides. CSV and JSON give `text`
 * unless there is a `file_name`; the others give `file`.
 */
export interface FormatStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "format";
  data: JsonValue;
  format: "csv" | "json" | "xlsx" | "pdf" | "docx" | "pptx" | "html" | "md";
  /**
   * The columns in order; the rows' own when empty.
   */
  columns: string[];
  file_name: string;
  pictures: JsonValue;
}
/**
 * Draw rows as a chart, or SVG or Mermaid text as a picture, in a PNG file.
 */
export interface ChartStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "chart";
  rows: JsonValue;
  type: "bar" | "line" | "pie" | "scatter";
  /**
   * The column of labels, dates or numbers.
   */
  x: string;
  /**
   * The column of numbers, or several.
   */
  y: string | string[];
  /**
   * A column whose values each get a colour.
   */
  series: string;
  /**
   * Drawn above the chart.
   */
  heading: string;
  /**
   * SVG or Mermaid, in place of rows.
   */
  source: string;
  file_name: string;
}
/**
 * Apply operations, in order, to a list of rows.
 */
export interface TableStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "table";
  rows: JsonValue;
  operations: (Filter | Sort | Limit | Dedupe | OnlyNew | Group | Join | Append | Columns)[];
}
/**
 * Keep the rows that meet a condition.
 */
export interface Filter {
  op: "filter";
  where: Comparison | AllOf | AnyOf;
}
/**
 * Order rows by value; ties keep their order, text ignores case, blanks go last.
 */
export interface Sort {
  op: "sort";
  /**
   * @minItems 1
   */
  by: SortKey[];
}
export interface SortKey {
  value: JsonValue;
  descending: boolean;
  /**
   * Order text by its characters' codes.
   */
  strict: boolean;
}
/**
 * Keep one row for each key. Rows with a blank key are all kept.
 */
export interface Dedupe {
  op: "dedupe";
  /**
   * The key; the whole row when empty.
   */
  by: JsonValue[];
  ignore_case: boolean;
  keep: "first" | "last";
}
/**
 * Keep the rows that no earlier run has sent or output; one for each key. In a test, all are new.
 */
export interface OnlyNew {
  op: "only_new";
  /**
   * What identifies a row; the whole row when empty.
   */
  by: JsonValue[];
}
/**
 * One row for each key, in order of first appearance. With no key, one row for the whole table.
 */
export interface Group {
  op: "group";
  by: {
    [k: string]: JsonValue;
  };
  aggregates: {
    [k: string]: Aggregate;
  };
}
/**
 * Look each row up in another table; its match goes into the new column `into`.
 */
export interface Join {
  op: "join";
  other: JsonValue;
  key: JsonValue;
  other_key: JsonValue;
  /**
   * `all` gives null where nothing matches; `unmatched` adds no column; `both` is `all`, and then each unmatched row of `other`, with null in every column but `into`.
   */
  keep: "all" | "matched" | "unmatched" | "both";
  /**
   * Where a row has several: `one` fails, and `all` repeats the row for each.
   */
  matches: "one" | "all" | "first";
  into: string;
  ignore_case: boolean;
}
/**
 * Compute, rename, pick or drop columns.
 */
export interface Columns {
  op: "columns";
  set: {
    [k: string]: JsonValue;
  };
  /**
   * Keep only the columns in `set`.
   */
  only: boolean;
  drop: string[];
}
/**
 * Find every match of a regular expression: its one group if it has one, an object for named groups.
 */
export interface ExtractPatternStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "extract_pattern";
  text: string;
  pattern: string;
  ignore_case: boolean;
}
/**
 * Run sandboxed Python: `main` takes the inputs by name and returns a dict of the outputs.
 */
export interface CodeStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "code";
  inputs: {
    [k: string]: JsonValue;
  };
  code: string;
  outputs: string[];
  /**
   * What an output must be, unless it is null.
   */
  types: {
    /**
     * This interface was referenced by `undefined`'s JSON-Schema definition
     * via the `patternProperty` "^[A-Za-z_][A-Za-z0-9_]*$".
     */
    [k: string]:
      | "text"
      | "number"
      | "boolean"
      | "object"
      | "list of text"
      | "list of number"
      | "list of boolean"
      | "list of object";
  };
  /**
   * Python made during the run, such as a model's. It runs first, so `code` can use what it defines.
   */
  definitions: string;
}
/**
 * Rejoin branches: give the first value whose steps were not skipped.
 */
export interface MergeStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "merge";
  /**
   * @minItems 1
   */
  values: JsonValue[];
}
/**
 * Run the body for each item, which it reads as `id.item` and `id.index`; results keep the items' order.
 */
export interface ForEachStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  steps: (
    | ComputeStep
    | TemplateStep
    | ParseStep
    | DocumentTextStep
    | FormatStep
    | ChartStep
    | TableStep
    | ExtractPatternStep
    | CodeStep
    | BranchStep
    | MergeStep
    | ForEachStep
    | LoopStep
    | VariablesStep
    | OutputStep
    | AnswerStep
    | FailStep
    | PlaceholderStep
    | WaitStep
    | ApprovalStep
    | SkillStep
    | LlmStep
    | ClassifyStep
    | ExtractFieldsStep
    | AgentStep
    | TranscribeStep
    | SpeechStep
    | PictureStep
    | KnowledgeSearchStep
    | HttpStep
    | EmailStep
    | SqlStep
    | McpStep
  )[];
  kind: "for_each";
  items: JsonValue;
  collect: JsonValue;
  /**
   * Join the results if all but nulls are lists.
   */
  flatten: boolean;
  /**
   * Unless it stops, it also gives `errors`.
   */
  on_item_error: "stop" | "keep_null" | "skip";
}
/**
 * Repeat the body, which reads its round as `id.index`, from 0. Variables carry values between rounds.
 */
export interface LoopStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  steps: (
    | ComputeStep
    | TemplateStep
    | ParseStep
    | DocumentTextStep
    | FormatStep
    | ChartStep
    | TableStep
    | ExtractPatternStep
    | CodeStep
    | BranchStep
    | MergeStep
    | ForEachStep
    | LoopStep
    | VariablesStep
    | OutputStep
    | AnswerStep
    | FailStep
    | PlaceholderStep
    | WaitStep
    | ApprovalStep
    | SkillStep
    | LlmStep
    | ClassifyStep
    | ExtractFieldsStep
    | AgentStep
    | TranscribeStep
    | SpeechStep
    | PictureStep
    | KnowledgeSearchStep
    | HttpStep
    | EmailStep
    | SqlStep
    | McpStep
  )[];
  kind: "loop";
  /**
   * Tested after each round.
   */
  until: Comparison | AllOf | AnyOf | null;
  /**
   * Reaching it with `until` unmet is a failure.
   */
  max_rounds: number;
  /**
   * Also test `until` before the first round.
   */
  test_first: boolean;
  /**
   * With `stop`, reaching `max_rounds` is no failure.
   */
  at_limit: "fail" | "stop";
}
/**
 * Change the workflow's variables, in order; they are read as `vars.name`.
 */
export interface VariablesStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "variables";
  set: {
    [k: string]: JsonValue;
  };
}
/**
 * Add values to the run's outputs.
 */
export interface OutputStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "output";
  values: {
    [k: string]: JsonValue;
  };
}
/**
 * End the run as failed, with a message that whoever started it is shown.
 */
export interface FailStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "fail";
  message: string;
}
/**
 * Stands for an imported step that cannot run here. It fails when reached, and bars publishing.
 */
export interface PlaceholderStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "placeholder";
  /**
   * What the step was.
   */
  was: string;
  /**
   * Why it cannot run here.
   */
  reason: string;
  /**
   * The values that it was given.
   */
  reads: {
    [k: string]: JsonValue;
  };
  /**
   * The names that later steps read from it.
   */
  outputs: string[];
  /**
   * Its named ways out, if it branches.
   */
  ways: string[];
  /**
   * Its settings as they were, kept for export.
   */
  settings: {
    [k: string]: JsonValue;
  };
}
/**
 * Wait for `seconds`, till the time `at`, or `until` a condition holds, which may read a polled reply.
 */
export interface WaitStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "wait";
  seconds: JsonValue;
  /**
   * A time with its zone, such as 2030-01-31T09:00Z.
   */
  at: string | null;
  /**
   * Reads what the step gives, such as `id.json`.
   */
  until: Comparison | AllOf | AnyOf | null;
  /**
   * Read with GET before each test of `until`.
   */
  url: string | null;
  headers: {
    [k: string]: string;
  };
  /**
   * Seconds between tests of `until`.
   */
  every: number;
  /**
   * Seconds after which an unmet `until` is a failure.
   */
  timeout: number;
}
/**
 * Run one version of a saved skill as part of this run, and give its outputs.
 */
export interface SkillStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "skill";
  skill: string;
  version: number;
  inputs: {
    [k: string]: JsonValue;
  };
  /**
   * Checked against the skill. Without it, it counts as a write.
   */
  only_reads: boolean;
}
/**
 * Ask a model to write: summarise, translate, draft, answer, describe a picture.
 */
export interface LlmStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  /**
   * A saved model's name. Empty: the one in use.
   */
  model: string;
  /**
   * Its settings in another program, kept for export.
   */
  imported: {
    [k: string]: JsonValue;
  };
  /**
   * Standing instructions.
   */
  system: string;
  /**
   * Higher is more varied. Empty: the model's.
   */
  temperature: number | null;
  /**
   * A note to write the prompt from. A run does not send it.
   */
  hint: string;
  /**
   * A skill whose goal and steps are given as instructions.
   */
  follow: SkillVersion | null;
  /**
   * Texts, values, files or lists of files, by name. The model sees pictures, scans and figures.
   */
  attachments: {
    [k: string]: JsonValue;
  };
  history: JsonValue;
  /**
   * Have the model sum the history up first.
   */
  compact_history: boolean;
  /**
   * They work at the same time, and this step merges their answers.
   *
   * @maxItems 8
   */
  sub_agents: SubAgent[];
  /**
   * The model judges its answer; gives `check`.
   */
  self_check: SelfCheck | null;
  kind: "llm";
  prompt: string;
  /**
   * If given, `json` is a value that fits it.
   */
  json_schema: {
    [k: string]: JsonValue;
  } | null;
}
/**
 * Have a model choose one class for a text. `id.CLASS` is taken for that class, and plain `id` for any.
 */
export interface ClassifyStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  /**
   * A saved model's name. Empty: the one in use.
   */
  model: string;
  /**
   * Its settings in another program, kept for export.
   */
  imported: {
    [k: string]: JsonValue;
  };
  text: string | null;
  /**
   * Texts, values, files or lists of files, by name. The model sees pictures, scans and figures.
   */
  attachments: {
    [k: string]: JsonValue;
  };
  kind: "classify";
  /**
   * Each class's name, and what belongs in it.
   */
  classes: {
    /**
     * This interface was referenced by `undefined`'s JSON-Schema definition
     * via the `patternProperty` "^\S(.*\S)?$".
     */
    [k: string]: string;
  };
  instructions: string;
}
/**
 * Have a model read typed fields from a text or picture. Each is `id.name`: null if absent, `[]` for a table.
 */
export interface ExtractFieldsStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  /**
   * A saved model's name. Empty: the one in use.
   */
  model: string;
  /**
   * Its settings in another program, kept for export.
   */
  imported: {
    [k: string]: JsonValue;
  };
  text: string | null;
  /**
   * Texts, values, files or lists of files, by name. The model sees pictures, scans and figures.
   */
  attachments: {
    [k: string]: JsonValue;
  };
  kind: "extract_fields";
  fields: {
    [k: string]: WantedField;
  };
  instructions: string;
}
/**
 * This interface was referenced by `undefined`'s JSON-Schema definition
 * via the `patternProperty` "^[A-Za-z_][A-Za-z0-9_]*$".
 */
export interface WantedField {
  /**
   * date: YYYY-MM-DD.
   */
  type: "text" | "number" | "boolean" | "date" | "list" | "table";
  description: string;
  /**
   * Of a list.
   */
  items: ("text" | "number" | "boolean" | "date") | null;
  /**
   * Of a table, which is a list of rows.
   */
  columns: {
    [k: string]: WantedColumn;
  };
}
/**
 * This interface was referenced by `undefined`'s JSON-Schema definition
 * via the `patternProperty` "^\S(.*\S)?$".
 */
export interface WantedColumn {
  type: "text" | "number" | "boolean" | "date";
  description: string;
}
/**
 * Write down the speech in an audio or video file, or a list of them.
 */
export interface TranscribeStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  /**
   * A saved model's name. Empty: the one in use.
   */
  model: string;
  /**
   * Its settings in another program, kept for export.
   */
  imported: {
    [k: string]: JsonValue;
  };
  /**
   * The endpoint's name for the model that does this. Empty: the usual one.
   */
  model_id: string;
  kind: "transcribe";
  file: JsonValue;
  /**
   * A code such as `en`. Empty: detected.
   */
  language: string;
}
/**
 * Read a text aloud, into an audio file.
 */
export interface SpeechStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  /**
   * A saved model's name. Empty: the one in use.
   */
  model: string;
  /**
   * Its settings in another program, kept for export.
   */
  imported: {
    [k: string]: JsonValue;
  };
  /**
   * The endpoint's name for the model that does this. Empty: the usual one.
   */
  model_id: string;
  kind: "speech";
  text: string;
  /**
   * Such as `shimmer` or `echo`.
   */
  voice: string;
  /**
   * Empty: the step's id.
   */
  file_name: string;
}
/**
 * Have a model draw a picture.
 */
export interface PictureStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  /**
   * A saved model's name. Empty: the one in use.
   */
  model: string;
  /**
   * Its settings in another program, kept for export.
   */
  imported: {
    [k: string]: JsonValue;
  };
  /**
   * The endpoint's name for the model that does this. Empty: the usual one.
   */
  model_id: string;
  kind: "picture";
  prompt: string;
  /**
   * Such as `1536x1024`.
   */
  size: string;
  /**
   * Empty: the step's id.
   */
  file_name: string;
}
/**
 * Find passages in a knowledge base. `text` has them numbered [1], [2] with sources, for an llm to cite.
 */
export interface KnowledgeSearchStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "knowledge_search";
  base: string;
  query: string;
  limit: number;
  /**
   * Its settings in another program, kept for export.
   */
  imported: {
    [k: string]: JsonValue;
  };
}
/**
 * Send a request. Values put into the URL are percent-encoded, unless one begins it.
 */
export interface HttpStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "http";
  /**
   * It adds its key, and `url` is a path under it.
   */
  connection: string;
  method: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE";
  url: string;
  query: {
    [k: string]: JsonValue;
  };
  headers: {
    [k: string]: string;
  };
  body: JsonValue;
  /**
   * `json_text` is JSON written as one text.
   */
  body_as: "json" | "form" | "text" | "multipart" | "file" | "json_text";
  /**
   * Statuses besides 2xx that are no failure.
   */
  accept: number[] | "any";
  /**
   * Seconds.
   */
  timeout: number;
  /**
   * Marks a POST or the like as changing nothing.
   */
  only_reads: boolean;
}
/**
 * Send mail. `to`, `cc` and `bcc` are each an address or a list of them.
 */
export interface EmailStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "email";
  connection: string;
  to: JsonValue;
  cc: JsonValue;
  bcc: JsonValue;
  subject: string;
  text: string;
  /**
   * Of `text`; it can insert pictures.
   */
  format: "plain" | "markdown" | "html";
  attachments: JsonValue;
  pictures: JsonValue;
}
/**
 * Run one SQL statement. It is no template: write `:name`, and give the value in `parameters`.
 */
export interface SqlStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "sql";
  connection: string;
  statement: string;
  parameters: {
    [k: string]: JsonValue;
  };
  /**
   * Needed to insert, update or delete.
   */
  changes: boolean;
  /**
   * More is a failure.
   */
  max_rows: number;
  /**
   * Seconds.
   */
  timeout: number;
}
/**
 * Call a tool of an MCP server.
 */
export interface McpStep {
  id: string;
  title: string;
  /**
   * Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start.
   */
  after: string[];
  retry: Retry | null;
  /**
   * Making its write twice is the same as making it once.
   */
  idempotent: boolean;
  /**
   * `branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.
   */
  on_error: ("stop" | "branch") | Fallback;
  /**
   * As imported steps expect: a missing name, or a skipped step's, reads as null.
   */
  lenient: boolean;
  kind: "mcp";
  connection: string;
  tool: string;
  arguments: {
    [k: string]: JsonValue;
  };
  /**
   * Seconds.
   */
  timeout: number;
  /**
   * Marks the tool as changing nothing.
   */
  only_reads: boolean;
}
/**
 * A remark on the canvas. It never runs.
 */
export interface Note {
  id: string;
  text: string;
}
export interface Example {
  name: string;
  /**
   * In a chat: the turns that are run before it.
   *
   * @maxItems 1000
   */
  earlier: EarlierTurn[];
  inputs: {
    [k: string]: JsonValue;
  };
  /**
   * Outputs by name; a value may be a matcher.
   */
  expect: {
    [k: string]: JsonValue;
  } | null;
  /**
   * The writes that must be made, in order.
   */
  calls: Call[] | null;
  /**
   * A `fail` step must end the run, and its message hold this text.
   */
  fails: string | null;
  /**
   * Pinned answers: a reply under `METHOD URL`, or under a model step's id its text, class or fields (in a body, a list with one for each item).
   */
  replies: {
    [k: string]: JsonValue;
  };
  /**
   * By step id; for one in a skill, `skill_step/approval_step`.
   */
  approvals: {
    [k: string]: PinnedDecision;
  };
  now: string | null;
  skip: boolean;
  /**
   * Sample inputs that Sayflow made up.
   */
  generated: boolean;
}
/**
 * A message that comes first in a chat's example. Its fields mean what an example's do.
 */
export interface EarlierTurn {
  inputs: {
    [k: string]: JsonValue;
  };
  replies: {
    [k: string]: JsonValue;
  };
  approvals: {
    [k: string]: PinnedDecision;
  };
  now: string | null;
}
/**
 * What a person says at an approval; `value` is their edit.
 */
export interface PinnedDecision {
  decision: "approved" | "rejected" | "timed_out";
  value?: JsonValue;
}
export interface Fault {
  code:
    | "no_steps"
    | "no_output"
    | "bad_id"
    | "bad_edge"
    | "cycle"
    | "bad_reference"
    | "bad_setting"
    | "bad_expression"
    | "unknown_name"
    | "wrong_type"
    | "code_error"
    | "timeout"
    | "limit"
    | "http_status"
    | "bad_reply"
    | "failed_on_purpose"
    | "wrong_output"
    | "wrong_calls"
    | "bad_input"
    | "refused_host"
    | "unreachable"
    | "unavailable";
  message: string;
  step: string | null;
  field: string | null;
  /**
   * The name that was not found.
   */
  name: string | null;
  /**
   * The existing name that is most like it.
   */
  nearest: string | null;
}
/**
 * What happened to one step, or with no `step`, to the workflow's own fields.
 */
export interface Change {
  kind: "added" | "changed" | "removed";
  step: string | null;
  title: string;
  fields: FieldChange[];
}
export interface FieldChange {
  path: string;
  before: JsonValue;
  after: JsonValue;
}
export interface CardFrame {
  seq: number;
  turn: number;
  kind: "card";
  epoch: number;
  card:
    | UserCard
    | AssistantTurnCard
    | FormCard
    | ChallengeCard
    | PlanCard
    | ResourceSelectCard
    | OpenedCard
    | CheckpointCard
    | ChangeSetCard
    | TestResultCard
    | ErrorCard
    | DecisionCard
    | SummaryCard
    | PublishCard
    | BuildLearningCard
    | NoticeCard;
}
/**
 * What the user said or chose.
 */
export interface UserCard {
  kind: "user";
  text: string;
  examples: Example[];
}
/**
 * The requirements with their open questions, or a request for test data; filled with what is known.
 */
export interface FormCard {
  kind: "form";
  purpose: "requirements" | "testdata";
  goal: string;
  requirements: string[];
  questions: Question[];
  answers: {
    [k: string]: string;
  };
  inputs: FormField[];
  outputs: FormField[];
  examples: Example[];
  proposed_examples: Example[];
  /**
   * For test data: the revision whose examples these are.
   */
  revision: number | null;
}
export interface Question {
  id: string;
  text: string;
  /**
   * Suggested answers; any text is allowed.
   */
  choices: string[];
}
/**
 * An input or output that the goal seems to have, for the example form.
 */
export interface FormField {
  name: string;
  type: "text" | "number" | "boolean" | "list" | "object" | "file" | "files" | "any";
}
/**
 * Why a goal is out of reach, or what must be cleared up about a change.
 */
export interface ChallengeCard {
  kind: "challenge";
  reason: string;
  questions: Question[];
}
/**
 * A complete workflow that waits for approval.
 */
export interface PlanCard {
  kind: "plan";
  version: number;
  hash: string;
  title: string;
  steps: PlannedStep[];
  coverage: Coverage[];
  assumptions: string[];
  /**
   * When it will run, once published, if the goal says.
   */
  schedule: string | null;
  left_out: string[];
  /**
   * What code found odd about it.
   */
  warnings: string[];
  needs_waiver: boolean;
  needs: Need[];
  /**
   * Against the plan before it, or the draft; empty for a first plan.
   */
  changes: Change[];
  /**
   * Unchanged steps that come after a changed one.
   */
  downstream: string[];
}
export interface PlannedStep {
  id: string;
  kind: string;
  title: string;
  writes: boolean;
}
/**
 * One thing that the user asked for, and the steps that do it.
 */
export interface Coverage {
  requirement: string;
  steps: string[];
  /**
   * What is missing, if it is only partly met.
   */
  lacks: string;
  /**
   * What it lacks is looks alone, so it needs no waiver.
   */
  cosmetic: boolean;
}
/**
 * Something to connect before a sound workflow can really run.
 */
export interface Need {
  kind:
    | "model"
    | "connection"
    | "secret"
    | "skill"
    | "knowledge"
    | "placeholder"
    | "reference"
    | "address"
    | "extra"
    | "service";
  name: string;
  reason: string;
  steps: string[];
  /**
   * Its steps may work without it, so it does not bar publishing.
   */
  optional: boolean;
  connection_kind: ("http" | "smtp" | "sql" | "mcp") | null;
}
/**
 * What the workspace has for this plan.
 */
export interface ResourceSelectCard {
  kind: "resource_select";
  resources: Resource[];
  /**
   * One for each choice between rivals that is still open.
   */
  questions: string[];
}
/**
 * Something that fits a plan, or that the plan lacks.
 */
export interface Resource {
  kind: "model" | "knowledge" | "connection" | "skill";
  name: string;
  reason: string;
  state: "ready" | "needs_setup" | "missing";
  audited: boolean;
  /**
   * What it is for, such as `smtp:mail`. Rivals share it; a skill has none.
   */
  want: string;
  /**
   * The plan names it now.
   */
  planned: boolean;
  /**
   * The plan binds to it, unless a rival is picked.
   */
  chosen: boolean;
}
/**
 * What an opened file held.
 */
export interface OpenedCard {
  kind: "opened";
  file: string;
  title: string;
  steps: number;
  placeholders: number;
  notes: number;
  is_chat: boolean;
  remarks: string[];
}
/**
 * The revision that a revert goes back to.
 */
export interface CheckpointCard {
  kind: "checkpoint";
  revision: number;
  label: string;
  steps: number;
}
/**
 * A change to the draft: made, or for a repair, staged.
 */
export interface ChangeSetCard {
  kind: "change_set";
  reason: string;
  summary: string;
  changes: Change[];
  risk: "low" | "medium" | "high";
  hash: string;
  /**
   * The revision that it made; absent while it is only staged.
   */
  revision: number | null;
  /**
   * How a staged repair did on the examples.
   */
  proof: ("passed" | "ran" | "failed" | "unknown") | null;
  /**
   * From `edit_draft` or `restore`.
   */
  by_hand: boolean;
}
/**
 * Expected beside actual, for every example.
 */
export interface TestResultCard {
  kind: "test_result";
  headline: string;
  report: Report;
}
/**
 * The outcome of running every example of the workflow with this hash.
 */
export interface Report {
  workflow_hash: string;
  verdict: "passed" | "ran" | "failed" | "unknown";
  results: ExampleResult[];
  simulated: string[];
  pinned: string[];
  unreached: string[];
  /**
   * The steps whose writes were sent, with consent.
   */
  really_wrote: string[];
}
export interface ExampleResult {
  /**
   * The example's place in the workflow, from 0.
   */
  index: number;
  name: string;
  verdict: "passed" | "ran" | "failed" | "unknown";
  /**
   * Absent when the inputs were refused before a run began.
   */
  run_id: string | null;
  generated: boolean;
  inputs: {
    [k: string]: JsonValue;
  };
  expected: {
    [k: string]: JsonValue;
  } | null;
  actual: {
    [k: string]: JsonValue;
  };
  expected_calls: Call[] | null;
  calls: Call[];
  /**
   * The first few HTML mails that were simulated, as files.
   */
  mails: JsonValue[];
  mismatches: Mismatch[];
  /**
   * Always there when the verdict is `failed`.
   */
  fault: Fault | null;
  /**
   * Why the verdict is `unknown`, and what would settle it.
   */
  doubt: string;
  notes: RunNote[];
}
export interface Mismatch {
  path: string;
  expected: JsonValue;
  actual: JsonValue;
  message: string;
}
/**
 * Something that was guessed or left out when a file was read.
 */
export interface RunNote {
  /**
   * Empty if it is about the inputs.
   */
  step: string;
  text: string;
}
/**
 * What failed and where, what was left unchanged, and what to do next.
 */
export interface ErrorCard {
  kind: "error";
  title: string;
  message: string;
  faults: Fault[];
  unchanged: string;
  next: string;
  /**
   * If so, planning offline is offered.
   */
  model_failed: boolean;
  /**
   * A run that it offers to run again.
   */
  rerun: string | null;
}
/**
 * A choice that was made, and by whom.
 */
export interface DecisionCard {
  kind: "decision";
  text: string;
  actor: string;
  /**
   * The workflow that it was about.
   */
  hash: string | null;
}
/**
 * The review: what was shown, what the workflow can reach and change, and what bars publishing.
 */
export interface SummaryCard {
  kind: "summary";
  title: string;
  hash: string;
  steps: number;
  verdict: ("passed" | "ran" | "failed" | "unknown") | null;
  headline: string;
  reads: string[];
  writes: string[];
  simulated: string[];
  unreached: string[];
  blockers: string[];
  /**
   * What is still to connect; each is among the blockers, unless optional.
   */
  needs: Need[];
  needs_waiver: boolean;
  /**
   * If any, a publisher other than these must approve.
   */
  not_by: string[];
}
/**
 * A version that is live.
 */
export interface PublishCard {
  kind: "publish";
  workflow_id: string;
  name: string;
  version: number;
  hash: string;
  verdict: "passed" | "ran" | "failed" | "unknown";
  waiver: string | null;
}
/**
 * Something that happened by itself, in a sentence.
 */
export interface NoticeCard {
  kind: "notice";
  text: string;
}
/**
 * All that a palette and an inspector are made from.
 */
export interface Catalogue {
  kinds: StepKind[];
  /**
   * The settings that every step has.
   */
  common: string[];
  /**
   * JSON Schemas, which refer to each other as `#/$defs/NAME`.
   */
  definitions: {
    [k: string]: JsonValue;
  };
}
export interface StepKind {
  kind: string;
  family: "data" | "control" | "outside" | "model";
  about: string;
  /**
   * The name of its JSON Schema among the definitions.
   */
  definition: string;
  /**
   * The settings in which templates are evaluated.
   */
  templated: string[];
}
/**
 * A message in and an answer out. Variables keep their values from one message of a conversation to the next.
 */
export interface ChatSent {
  /**
   * The text input that carries what the person wrote.
   */
  message?: string;
  /**
   * What is said first. `{{name}}` shows that input.
   */
  opening?: string;
  /**
   * First messages to offer.
   */
  suggestions?: string[];
}
/**
 * All that a chat page's visitor is told about the workflow.
 */
export interface ChatInfo {
  title: string;
  chat: Chat;
  inputs: {
    [k: string]: Input;
  };
}
/**
 * A message, and the run that answers it.
 */
export interface ChatTurn {
  run_id: string;
  conversation_id: string;
  message: string;
  /**
   * Unless the run succeeded, what it has said so far.
   */
  answer: string;
  files: JsonValue;
  status:
    | "running"
    | "waiting"
    | "paused"
    | "succeeded"
    | "partial_succeeded"
    | "failed"
    | "cancelled"
    | "needs_reconciliation";
  error: string;
  /**
   * The error is the message of a `fail` step.
   */
  failed_on_purpose: boolean;
  at: string;
}
export interface Checkpoint {
  label: string;
  actor: string;
  at: string;
}
/**
 * Go on with the plan, or start from a saved skill instead.
 */
export interface ConfirmResources {
  kind: "confirm_resources";
  skill?: string | null;
  conflict_policy?: "prefer_audited" | "ask";
  /**
   * By a resource's `want`, the name of the rival to use.
   */
  choices?: {
    [k: string]: string;
  };
}
export interface Connect {
  op: "connect";
  /**
   * `step` or `step.handle`.
   */
  source: string;
  target: string;
}
export interface ConnectRequest {
  provider: string;
  key?: string;
  key_from_environment?: boolean;
  /**
   * Empty: one is picked from the provider's list.
   */
  model?: string;
}
export interface ConnectResult {
  /**
   * It is now the default, if it passed the test.
   */
  model: string;
  /**
   * The provider's list, unless a model was named.
   */
  models: string[];
  test: ModelTest;
}
export interface ModelTest {
  ok: boolean;
  outcome: "ready" | "failed" | "small_context" | "unsure";
  message: string;
  remedy: string | null;
  seconds: number;
  /**
   * What the test used, as the endpoint counted.
   */
  tokens: number;
}
export interface ConnectionForm {
  settings: HttpConnectionSent | SmtpConnectionSent | SqlConnectionSent | McpConnectionSent;
  /**
   * Absent: the saved one, if the address is the same. Empty: none.
   */
  secret?: string | null;
  /**
   * A stored secret, which moves to this connection.
   */
  from_secret?: string | null;
}
export interface HttpConnectionSent {
  kind: "http";
  base_url: string;
  /**
   * Where the key goes. `path`: in place of `{key}` in the base URL.
   */
  auth?: "none" | "bearer" | "basic" | "header" | "query" | "path";
  /**
   * For `basic`. Empty: the key is the user's name, with no password.
   */
  user?: string;
  /**
   * For `header` and `query`: its name.
   */
  key_name?: string;
  /**
   * For `header`: a word before the key, such as `Token`.
   */
  key_prefix?: string;
  /**
   * Sent with every request. They are not secret.
   */
  headers?: {
    /**
     * This interface was referenced by `undefined`'s JSON-Schema definition
     * via the `patternProperty` "^[\w.-]*$".
     */
    [k: string]: string;
  };
  /**
   * What Test reads, under the base URL.
   */
  test_path?: string;
  /**
   * A reply in which this field is false is a failure.
   */
  ok_field?: string;
  /**
   * A private address still needs SAYFLOW_ALLOW_HOSTS.
   */
  guarded?: boolean;
  /**
   * Ready steps, in which `<name>` is a blank to fill in.
   */
  actions?: HttpStepSent[];
}
export interface SmtpConnectionSent {
  kind: "smtp";
  host: string;
  port?: number;
  security?: "starttls" | "tls" | "none";
  user?: string;
  /**
   * The From address.
   */
  sender: string;
}
export interface SqlConnectionSent {
  kind: "sql";
  /**
   * A SQLAlchemy URL. A password in it is moved to the secrets.
   */
  url: string;
  allow_changes?: boolean;
}
export interface McpConnectionSent {
  kind: "mcp";
  /**
   * A key is sent as a bearer token, or in place of `{key}`.
   */
  url?: string | null;
  /**
   * A program and its arguments, spoken to over stdio.
   */
  command?: string[];
  /**
   * The header, or the program's variable, that carries the key.
   */
  key_name?: string;
}
export interface ConnectionInfo {
  settings: HttpConnection | SmtpConnection | SqlConnection | McpConnection;
  /**
   * The last one since it was changed.
   */
  test: ConnectionTest | null;
  name: string;
  kind: "http" | "smtp" | "sql" | "mcp";
  /**
   * Ready once it has passed its test.
   */
  state: "ready" | "needs_setup";
  /**
   * Why it is not ready.
   */
  problem: string | null;
  has_secret: boolean;
  audited: boolean;
  /**
   * What a planner needs to know to use it.
   */
  description: string;
  steps: ReadyStep[];
}
export interface HttpConnection {
  kind: "http";
  base_url: string;
  /**
   * Where the key goes. `path`: in place of `{key}` in the base URL.
   */
  auth: "none" | "bearer" | "basic" | "header" | "query" | "path";
  /**
   * For `basic`. Empty: the key is the user's name, with no password.
   */
  user: string;
  /**
   * For `header` and `query`: its name.
   */
  key_name: string;
  /**
   * For `header`: a word before the key, such as `Token`.
   */
  key_prefix: string;
  /**
   * Sent with every request. They are not secret.
   */
  headers: {
    /**
     * This interface was referenced by `undefined`'s JSON-Schema definition
     * via the `patternProperty` "^[\w.-]*$".
     */
    [k: string]: string;
  };
  /**
   * What Test reads, under the base URL.
   */
  test_path: string;
  /**
   * A reply in which this field is false is a failure.
   */
  ok_field: string;
  /**
   * A private address still needs SAYFLOW_ALLOW_HOSTS.
   */
  guarded: boolean;
  /**
   * Ready steps, in which `<name>` is a blank to fill in.
   */
  actions: HttpStep[];
}
export interface SmtpConnection {
  kind: "smtp";
  host: string;
  port: number;
  security: "starttls" | "tls" | "none";
  user: string;
  /**
   * The From address.
   */
  sender: string;
}
export interface SqlConnection {
  kind: "sql";
  /**
   * A SQLAlchemy URL. A password in it is moved to the secrets.
   */
  url: string;
  allow_changes: boolean;
}
export interface McpConnection {
  kind: "mcp";
  /**
   * A key is sent as a bearer token, or in place of `{key}`.
   */
  url: string | null;
  /**
   * A program and its arguments, spoken to over stdio.
   */
  command: string[];
  /**
   * The header, or the program's variable, that carries the key.
   */
  key_name: string;
}
export interface ConnectionTest {
  ok: boolean;
  message: string;
  at: string;
  /**
   * A database's tables and views, with their columns.
   */
  tables: {
    [k: string]: string[];
  };
  tools: McpTool[];
}
export interface McpTool {
  name: string;
  description: string;
  /**
   * The JSON Schema of its arguments.
   */
  parameters: {
    [k: string]: JsonValue;
  };
}
/**
 * An action or tool of a connection, for the palette.
 */
export interface ReadyStep {
  title: string;
  about: string;
  /**
   * Those of the step, with its `kind`.
   */
  fields: {
    [k: string]: JsonValue;
  };
}
export interface ConnectionList {
  connections: ConnectionInfo[];
  presets: ServicePreset[];
}
export interface ServicePreset {
  name: string;
  title: string;
  docs: string;
  set_up: string[];
  settings: HttpConnection;
}
/**
 * Ask for a change to the built workflow.
 */
export interface ContinueAdjusting {
  kind: "continue_adjusting";
  request: string;
  /**
   * Added; they replace any with the same inputs.
   *
   * @maxItems 200
   */
  examples?: ExampleSent[];
}
export interface ExampleSent {
  name?: string;
  /**
   * In a chat: the turns that are run before it.
   *
   * @maxItems 1000
   */
  earlier?: EarlierTurnSent[];
  inputs?: {
    [k: string]: JsonValue;
  };
  /**
   * Outputs by name; a value may be a matcher.
   */
  expect?: {
    [k: string]: JsonValue;
  } | null;
  /**
   * The writes that must be made, in order.
   */
  calls?: Call[] | null;
  /**
   * A `fail` step must end the run, and its message hold this text.
   */
  fails?: string | null;
  /**
   * Pinned answers: a reply under `METHOD URL`, or under a model step's id its text, class or fields (in a body, a list with one for each item).
   */
  replies?: {
    [k: string]: JsonValue;
  };
  /**
   * By step id; for one in a skill, `skill_step/approval_step`.
   */
  approvals?: {
    [k: string]: PinnedDecision;
  };
  now?: string | null;
  skip?: boolean;
  /**
   * Sample inputs that Sayflow made up.
   */
  generated?: boolean;
}
/**
 * A message that comes first in a chat's example. Its fields mean what an example's do.
 */
export interface EarlierTurnSent {
  inputs: {
    [k: string]: JsonValue;
  };
  replies?: {
    [k: string]: JsonValue;
  };
  approvals?: {
    [k: string]: PinnedDecision;
  };
  now?: string | null;
}
export interface CurlLine {
  line: string;
  /**
   * For a line with a blank in place of its key.
   */
  secret?: string | null;
}
export interface DecideRequest {
  /**
   * Needed only if several wait for an answer.
   */
  step?: string | null;
  path?: number[] | null;
  comment?: string;
  decision: "approved" | "rejected";
  value?: JsonValue;
}
/**
 * A person's word on an approval, or on a write whose outcome was unknown.
 */
export interface Decision {
  choice: "approved" | "rejected" | "done" | "retry" | "failed";
  by: string;
  at: string;
  /**
   * What they gave: an edited `value`, or a write's outputs.
   */
  outputs: {
    [k: string]: JsonValue;
  };
  comment: string;
}
/**
 * Unstored: the next piece of a reply.
 */
export interface DeltaFrame {
  kind: "delta";
  text: string;
}
/**
 * A live workflow that depends on a resource.
 */
export interface Dependent {
  workflow_id: string;
  title: string;
  version: number;
  /**
   * Each place that depends on it, and through what.
   */
  ways: string[];
}
export interface DependentList {
  uses: Dependent[];
}
/**
 * Drop the plan.
 */
export interface Discard {
  kind: "discard";
}
export interface Disconnect {
  op: "disconnect";
  source: string;
  target: string;
}
/**
 * The first place where a replay went another way.
 */
export interface Divergence {
  turn: number;
  state: PcState;
  message: string;
}
export interface EditCheck {
  /**
   * Why the ops cannot be applied. The rest is then about the revision.
   */
  refusal: string | null;
  /**
   * How they conflict with a later revision, if they do.
   */
  conflict: string | null;
  problems: Fault[];
  /**
   * Each step's ways out, as entries for `after`.
   */
  exits: {
    [k: string]: string[];
  };
}
/**
 * Change the draft by hand, all or nothing. It is merged with what has changed since `revision`.
 */
export interface EditDraft {
  kind: "edit_draft";
  /**
   * The revision that the ops were made against.
   */
  revision: number;
  /**
   * @minItems 1
   * @maxItems 2000
   */
  ops: (Add | Update | Remove | Replace | Connect | Disconnect)[];
  /**
   * If the draft is at this revision, the change wins where the two conflict.
   */
  overwrite?: number | null;
  /**
   * Only the ops, on that very revision: nothing is merged or follows.
   */
  exact?: boolean;
}
export interface Update {
  op: "update";
  /**
   * When absent, the workflow's own fields change.
   */
  step?: string | null;
  fields: {
    [k: string]: JsonValue;
  };
}
/**
 * Takes its body and its edges with it.
 */
export interface Remove {
  op: "remove";
  step: string;
}
/**
 * Takes the place of the step with the same id, and keeps its edges, in and out.
 */
export interface Replace {
  op: "replace";
  step:
    | ComputeStepSent
    | TemplateStepSent
    | ParseStepSent
    | DocumentTextStepSent
    | FormatStepSent
    | ChartStepSent
    | TableStepSent
    | ExtractPatternStepSent
    | CodeStepSent
    | BranchStepSent
    | MergeStepSent
    | ForEachStepSent
    | LoopStepSent
    | VariablesStepSent
    | OutputStepSent
    | AnswerStepSent
    | FailStepSent
    | PlaceholderStepSent
    | WaitStepSent
    | ApprovalStepSent
    | SkillStepSent
    | LlmStepSent
    | ClassifyStepSent
    | ExtractFieldsStepSent
    | AgentStepSent
    | TranscribeStepSent
    | SpeechStepSent
    | PictureStepSent
    | KnowledgeSearchStepSent
    | HttpStepSent
    | EmailStepSent
    | SqlStepSent
    | McpStepSent;
}
export interface ErrorBody {
  code: string;
  error: string;
}
/**
 * A workflow as another program's file.
 */
export interface ExportedFile {
  name: string;
  text: string;
  /**
   * What will work differently there, or is left to do.
   */
  notes: string[];
}
/**
 * An optional part of Sayflow.
 */
export interface ExtraInfo {
  name: string;
  purpose: string;
  installed: boolean;
  /**
   * It installs the extra, on the server's machine.
   */
  command: string;
}
export interface ExtraList {
  extras: ExtraInfo[];
}
/**
 * Find and repair a fault: that of a failed run, whose inputs become an example, or of the draft as it is.
 */
export interface Fix {
  kind: "fix";
  run_id?: string | null;
  /**
   * Added; they replace any with the same inputs.
   *
   * @maxItems 200
   */
  examples?: ExampleSent[];
}
/**
 * All that a form's visitor is told about the workflow.
 */
export interface FormInfo {
  title: string;
  inputs: {
    [k: string]: Input;
  };
}
export interface FrameList {
  session: SessionView;
  frames: (CardFrame | StateFrame | CanvasFrame | RunFrame)[];
}
export interface SessionView {
  id: string;
  workflow_id: string;
  version: number;
  state: PcState;
  phase: "goal" | "plan" | "build" | "test" | "review" | "done";
  /**
   * A turn is under way; only `stop` is on offer.
   */
  busy: boolean;
  offers: Offer[];
  /**
   * A revert raises it, which voids the cards from before.
   */
  epoch: number;
}
export interface Offer {
  action: string;
  label: string;
  primary: boolean;
  /**
   * Fields to send with it, such as the hash to approve.
   */
  arguments: {
    [k: string]: JsonValue;
  };
}
export interface StateFrame {
  seq: number;
  turn: number;
  kind: "state";
  session: SessionView;
}
/**
 * Steps of a test run, in the order in which they happened.
 */
export interface RunFrame {
  seq: number;
  turn: number;
  kind: "run";
  run_id: string;
  events: StepEvent[];
}
export interface StepEvent {
  /**
   * Its id; for a step inside a skill, `skill_step/inner_step`.
   */
  step: string;
  /**
   * The item or round in each enclosing body.
   */
  path: number[];
  status: "running" | "waiting" | "held" | "succeeded" | "failed" | "skipped";
  source: "real" | "pinned" | "simulated";
  /**
   * The way out that was taken.
   */
  handle: string;
  /**
   * An agent's own plan, as it now stands.
   */
  plan: PlanItem[];
}
/**
 * A line of the plan that an agent keeps. Its status is the agent's own word.
 */
export interface PlanItem {
  text: string;
  status: "todo" | "doing" | "done";
}
export interface History {
  /**
   * Newest first.
   */
  revisions: Revision[];
  /**
   * Pass as `before` for the next page; absent on the last.
   */
  next: number | null;
}
export interface Revision {
  number: number;
  hash: string;
  reason: string;
  /**
   * What changed from the revision before.
   */
  summary: string;
  actor: string;
  /**
   * Absent for revision 0, the empty canvas.
   */
  at: string | null;
  checkpoints: Checkpoint[];
  /**
   * The published versions that it became.
   */
  versions: number[];
}
/**
 * The caller, as the server has authenticated them.
 */
export interface Identity {
  /**
   * Whether people sign in by name; if not, the server's token lets one in.
   */
  accounts: boolean;
  user: User | null;
  /**
   * The actions of a conversation that the user's role may take.
   */
  actions: string[];
}
export interface User {
  name: string;
  role: "viewer" | "builder" | "publisher" | "admin";
}
export interface Inbox {
  /**
   * Oldest first.
   */
  items: InboxItem[];
}
/**
 * Something that waits for a person. Answer it with its `step` and `path`; resume or cancel an interrupted run.
 */
export interface InboxItem {
  kind: "approval" | "held_write" | "interrupted";
  run_id: string;
  workflow_id: string | null;
  workflow_name: string;
  step: string;
  /**
   * The step's, if it has one.
   */
  title: string;
  path: number[];
  /**
   * The question, or why a write's outcome is unknown or the run is paused.
   */
  message: string;
  value: JsonValue;
  inputs: {
    [k: string]: JsonValue;
  };
  preview: JsonValue;
  since: string;
  /**
   * When an approval times out.
   */
  due_at: string | null;
}
/**
 * A document that is being embedded, and how many of its passages are done.
 */
export interface IndexingProgress {
  base: string;
  document: string;
  done: number;
  total: number;
}
export interface InputSent {
  type?: "text" | "number" | "boolean" | "list" | "object" | "file" | "files" | "any";
  description?: string;
  required?: boolean;
  default?: JsonValue;
  /**
   * The only texts allowed.
   */
  options?: string[];
  /**
   * Of a text.
   */
  max_length?: number | null;
}
/**
 * Something that the workspace has, whatever the plan.
 */
export interface InventoryItem {
  kind: "model" | "knowledge" | "connection" | "skill";
  name: string;
  about: string;
  state: "ready" | "needs_setup" | "missing";
  problem: string | null;
  audited: boolean;
}
/**
 * Keep the draft as it is, without repairing or publishing.
 */
export interface KeepDraft {
  kind: "keep_draft";
}
export interface KeyInfo {
  id: string;
  ends_with: string;
  made_at: string;
}
export interface KnowledgeBase {
  name: string;
  documents: Document[];
  audited: boolean;
}
export interface KnowledgeList {
  bases: KnowledgeBase[];
  /**
   * The model that searches by meaning, if there is one.
   */
  embedder: string | null;
  indexing: IndexingProgress[];
}
export interface LiveChoice {
  /**
   * Null unpublishes.
   */
  version: number | null;
}
/**
 * What is absent stays as it is.
 */
export interface ModelChoice {
  /**
   * The saved model to use where none is named.
   */
  default?: string | null;
  /**
   * Plan without a model. Model steps still use one.
   */
  offline?: boolean | null;
}
export interface ModelForm {
  protocol: "openai" | "anthropic";
  base_url: string;
  /**
   * As the endpoint names it. Not needed to list its models.
   */
  model?: string;
  /**
   * Absent: the saved key, if the address is the same. Empty: no key.
   */
  key?: string | null;
}
export interface ModelInfo {
  protocol: "openai" | "anthropic";
  base_url: string;
  /**
   * As the endpoint names it. Not needed to list its models.
   */
  model: string;
  /**
   * Its saved name, or SAYFLOW_MODEL.
   */
  name: string;
  source: "environment" | "saved";
  has_key: boolean;
  /**
   * Why its last test failed.
   */
  problem: string | null;
}
export interface ModelList {
  models: string[];
}
export interface ModelSettings {
  in_use: ModelInfo | null;
  /**
   * Which model is in use, why, and who plans.
   */
  summary: string;
  default: string | null;
  offline: boolean;
  saved: ModelInfo[];
  presets: Preset[];
}
export interface Preset {
  name: string;
  title: string;
  protocol: "openai" | "anthropic";
  base_url: string;
  needs_key: boolean;
  /**
   * How to get it ready.
   */
  hint: string;
  /**
   * A key that starts with one is surely this provider's.
   */
  key_prefixes: string[];
  /**
   * What to do when its context window is too small.
   */
  wider_context: string;
}
/**
 * What to test, or list the models of: a form, a saved model, or with neither the model in use.
 */
export interface ModelTrial {
  /**
   * A saved model. With a form, it only lends its key.
   */
  name?: string | null;
  form?: ModelForm | null;
}
export interface Needs {
  needs: Need[];
}
export interface NewTemplate {
  title: string;
  /**
   * Its draft is copied.
   */
  workflow_id: string;
}
export interface NextRuns {
  words: string;
  /**
   * ISO times, in the schedule's zone.
   */
  times: string[];
}
/**
 * Where to send notifications of failures, held writes and approvals.
 */
export interface Notify {
  mail_to: string;
  /**
   * The mail connection to send through.
   */
  connection: string;
  /**
   * Kept as a secret, whose mark is shown. Send the mark to keep it.
   */
  webhook: string;
}
/**
 * Start from an existing workflow.
 */
export interface OpenWorkflow {
  kind: "open_workflow";
  workflow: WorkflowSent;
  positions?: {
    [k: string]: Position;
  };
  /**
   * The file's name. With one, a card tells what it held.
   */
  file?: string;
  /**
   * What reading the file gave, for that card.
   */
  remarks?: string[];
}
/**
 * Templates read `inputs.name`, `vars.name`, `now`, and `step.output` of any step upstream.
 */
export interface WorkflowSent {
  name?: string;
  title?: string;
  goal?: string;
  chat?: ChatSent | null;
  /**
   * As imported workflows expect: undeclared inputs are dropped, and a run may give no output.
   */
  lenient?: boolean;
  /**
   * A template's stand-ins, under example.com. It is not published while a step calls their host.
   */
  sample_addresses?: string[];
  inputs?: {
    [k: string]: InputSent;
  };
  /**
   * Each variable's first value.
   */
  variables?: {
    [k: string]: JsonValue;
  };
  steps?: (
    | ComputeStepSent
    | TemplateStepSent
    | ParseStepSent
    | DocumentTextStepSent
    | FormatStepSent
    | ChartStepSent
    | TableStepSent
    | ExtractPatternStepSent
    | CodeStepSent
    | BranchStepSent
    | MergeStepSent
    | ForEachStepSent
    | LoopStepSent
    | VariablesStepSent
    | OutputStepSent
    | AnswerStepSent
    | FailStepSent
    | PlaceholderStepSent
    | WaitStepSent
    | ApprovalStepSent
    | SkillStepSent
    | LlmStepSent
    | ClassifyStepSent
    | ExtractFieldsStepSent
    | AgentStepSent
    | TranscribeStepSent
    | SpeechStepSent
    | PictureStepSent
    | KnowledgeSearchStepSent
    | HttpStepSent
    | EmailStepSent
    | SqlStepSent
    | McpStepSent
  )[];
  notes?: Note[];
  /**
   * @maxItems 200
   */
  examples?: ExampleSent[];
}
export interface Position {
  x: number;
  y: number;
}
/**
 * A recording, opened: the frames that show it, and how its replay went.
 */
export interface OpenedRecording {
  frames: (CardFrame | StateFrame | CanvasFrame | RunFrame)[];
  divergence: Divergence | null;
}
/**
 * How a pasted text or an uploaded file was understood.
 */
export interface ParsedValue {
  read_as: "text" | "number" | "boolean" | "json" | "table" | "file";
  value: JsonValue;
  /**
   * The content, decoded.
   */
  text: string;
  /**
   * Its rows, if it is a table.
   */
  rows:
    | {
        [k: string]: JsonValue;
      }[]
    | null;
}
export interface Passage {
  text: string;
  document: string;
  /**
   * Those that it stands under, the outermost first.
   */
  headings: string[];
  page: number | null;
}
export interface PlanNeeds {
  needs: Need[];
  resources: Resource[];
}
export interface Policy {
  /**
   * Whether a finished build is saved as a skill.
   */
  learning: "ask" | "automatic" | "disabled";
  /**
   * Whether proven low-risk repairs apply by themselves.
   */
  auto_repair: boolean;
  /**
   * Whether only a passed test lets a draft be published.
   */
  forbid_waivers: boolean;
  /**
   * Whether someone else must approve each publish.
   */
  second_person: boolean;
}
export interface Positions {
  /**
   * By step or note id, and `inputs` for the start; in a body, from the corner of its holder.
   */
  positions: {
    [k: string]: Position;
  };
}
/**
 * A file as the page shows it. Its `html` is untrusted.
 */
export interface Preview {
  /**
   * Pages or pictures, as `data:` addresses.
   */
  pictures: string[];
  html: string;
  content: JsonValue;
  /**
   * What is left out.
   */
  note: string;
}
/**
 * The turn of a working state. Only Sayflow itself takes it.
 */
export interface Proceed {
  kind: "proceed";
}
/**
 * Unstored: what the turn is doing now.
 */
export interface ProgressFrame {
  kind: "progress";
  text: string;
}
export interface PromptRequest {
  workflow: WorkflowSent;
  /**
   * An llm or agent step in it.
   */
  step: string;
  /**
   * Empty: the step's own.
   */
  hint?: string;
}
/**
 * Save the examples and test on them. With none given, labelled sample inputs are made up.
 */
export interface ProvideTestdata {
  kind: "provide_testdata";
  /**
   * @maxItems 200
   */
  examples?: ExampleSent[];
  /**
   * Whose examples they replace; the last form's if absent.
   */
  revision?: number | null;
  /**
   * If the draft is at this revision, the change wins where the two conflict.
   */
  overwrite?: number | null;
  /**
   * Replace the examples as they now stand, with nothing merged.
   */
  exact?: boolean;
}
export interface ProviderOffer {
  name: string;
  title: string;
  protocol: "openai" | "anthropic";
  base_url: string;
  needs_key: boolean;
  /**
   * How to get it ready.
   */
  hint: string;
  /**
   * A key that starts with one is surely this provider's.
   */
  key_prefixes: string[];
  /**
   * What to do when its context window is too small.
   */
  wider_context: string;
  /**
   * The variable of the environment that holds a key for it.
   */
  key_variable: string | null;
}
export interface ProviderOffers {
  providers: ProviderOffer[];
}
/**
 * What was removed, or would be.
 */
export interface PruneResult {
  /**
   * Runs that ended before this are past keeping.
   */
  before: string | null;
  runs: number;
  uploads: number;
}
export interface PublicLink {
  /**
   * Whoever knows it can start runs.
   */
  path: string;
  signed: boolean;
  /**
   * Only in the answer that made it.
   */
  secret: string | null;
}
export interface Publication {
  keys: KeyInfo[];
  form: PublicLink | null;
  chat: PublicLink | null;
  webhook: PublicLink | null;
  schedule: ScheduleInfo | null;
  notify: Notify;
}
export interface ScheduleInfo {
  cron: string;
  /**
   * A name such as Europe/Berlin.
   */
  zone: string;
  inputs: {
    [k: string]: JsonValue;
  };
  /**
   * Start a run even if its last one has not ended.
   */
  may_overlap: boolean;
  next: NextRuns;
  /**
   * Why it cannot start a run now; else empty.
   */
  problem: string;
  /**
   * What happened when it was last due.
   */
  last: string;
}
export interface PublishFile {
  workflow: Workflow;
  /**
   * Why to publish although the verdict is not `passed`.
   */
  waiver: string | null;
}
export interface PublishOutcome {
  status: "published" | "unchanged" | "awaits_approval" | "refused";
  workflow_id: string | null;
  /**
   * The live version that has the file's content.
   */
  version: number | null;
  /**
   * The conversation that tells of it, if one is stored.
   */
  session_id: string | null;
  /**
   * Why it was refused.
   */
  error: string | null;
  cards: (
    | UserCard
    | AssistantTurnCard
    | FormCard
    | ChallengeCard
    | PlanCard
    | ResourceSelectCard
    | OpenedCard
    | CheckpointCard
    | ChangeSetCard
    | TestResultCard
    | ErrorCard
    | DecisionCard
    | SummaryCard
    | PublishCard
    | BuildLearningCard
    | NoticeCard
  )[];
}
/**
 * Make the tested draft a numbered version.
 */
export interface PublishWorkflow {
  kind: "publish_workflow";
  /**
   * Why to publish although the verdict is not `passed`.
   */
  waiver?: string | null;
  /**
   * Publish only this content. A second person must give it.
   */
  hash?: string | null;
}
/**
 * Bring back what was reverted.
 */
export interface Redo {
  kind: "redo";
}
/**
 * Catch up with a draft that was changed elsewhere. Only Sayflow itself takes it.
 */
export interface RefreshDraft {
  kind: "refresh_draft";
}
/**
 * Look again at what the workspace has for the plan.
 */
export interface RefreshResources {
  kind: "refresh_resources";
}
/**
 * Unstored: the submission changed nothing.
 */
export interface RefusedFrame {
  kind: "refused";
  id: string | null;
  code: "malformed" | "stale" | "not_offered" | "forbidden" | "holds_key";
  error: string;
  session: SessionView;
  /**
   * The JSON Schema of each action on offer.
   */
  schemas: {
    [k: string]: JsonValue;
  };
}
export interface RerunRequest {
  /**
   * Pause again after this many steps.
   */
  steps: number | null;
  /**
   * Start a new run of the live version, with the same inputs.
   */
  live: boolean;
  /**
   * With `live`: consent to send again what the run sent.
   */
  repeat_writes: boolean;
}
export interface ResolveRequest {
  /**
   * Needed only if several wait for an answer.
   */
  step?: string | null;
  path?: number[] | null;
  comment?: string;
  outcome: "done" | "retry" | "failed";
  /**
   * With `done`: what the write gave. The rest are null.
   */
  outputs?: {
    [k: string]: JsonValue;
  };
}
export interface ResourceList {
  resources: InventoryItem[];
}
export interface ResourceRef {
  kind: ("model" | "knowledge" | "connection" | "skill") | "secret";
  name: string;
}
/**
 * Make an earlier revision the draft again, as a new revision.
 */
export interface Restore {
  kind: "restore";
  revision: number;
  /**
   * The revision to go back from. Later changes are kept.
   */
  base?: number | null;
}
export interface ResumeRequest {
  /**
   * Pause again after this many steps.
   */
  steps?: number | null;
}
export interface Retention {
  /**
   * How long after its end a run is kept; or for ever.
   */
  days: number | null;
}
export interface Retirement {
  retired: boolean;
}
/**
 * Plan again.
 */
export interface RetryAfterRevert {
  kind: "retry_after_revert";
  /**
   * What to do differently.
   */
  request?: string | null;
}
/**
 * Put the canvas back as it was at the last checkpoint.
 */
export interface Revert {
  kind: "revert";
  /**
   * Revert only if the draft is still at this revision.
   */
  revision?: number | null;
}
export interface RevertPreview {
  /**
   * Of the draft that this is about.
   */
  revision: number;
  /**
   * What a revert would take back, a line for each thing.
   */
  losses: string[];
  /**
   * Whether it would leave no step.
   */
  empties: boolean;
}
/**
 * Ask for another version of the plan.
 */
export interface Revise {
  kind: "revise";
  request: string;
}
export interface RevisionDiff {
  before: Workflow;
  after: Workflow;
  changes: Change[];
  downstream: string[];
}
export interface Rows {
  rows: {
    [k: string]: JsonValue;
  }[];
}
export interface Run {
  run_id: string;
  workflow_id: string | null;
  workflow_name: string;
  /**
   * The published version, if it ran one.
   */
  version: number | null;
  is_test: boolean;
  /**
   * A run of a draft, unless real writes were asked for.
   */
  simulates_writes: boolean;
  status:
    | "running"
    | "waiting"
    | "paused"
    | "succeeded"
    | "partial_succeeded"
    | "failed"
    | "cancelled"
    | "needs_reconciliation";
  inputs: {
    [k: string]: JsonValue;
  };
  outputs: {
    [k: string]: JsonValue;
  };
  fault: Fault | null;
  notes: RunNote[];
  /**
   * What started it. Absent for tests and some old runs.
   */
  trigger:
    | ("form" | "webhook" | "schedule" | "api_key" | "chat" | "person" | "command_line" | "rerun" | "notification")
    | null;
  /**
   * The run whose inputs it took.
   */
  rerun_of: string | null;
  started_by: string;
  started_at: string;
  finished_at: string | null;
  /**
   * When a waiting run goes on by itself.
   */
  wake_at: string | null;
}
export interface RunDetail {
  run: Run;
  steps: StepRecord[];
  /**
   * By step id, as they were in this run.
   */
  titles: {
    [k: string]: string;
  };
}
/**
 * One attempt at a step. `held`: a write whose outcome is unknown.
 */
export interface StepRecord {
  /**
   * Its id; for a step inside a skill, `skill_step/inner_step`.
   */
  step: string;
  /**
   * The item or round in each enclosing body.
   */
  path: number[];
  status: "running" | "waiting" | "held" | "succeeded" | "failed" | "skipped";
  source: "real" | "pinned" | "simulated";
  /**
   * The way out that was taken.
   */
  handle: string;
  /**
   * An agent's own plan, as it now stands.
   */
  plan: PlanItem[];
  attempt: number;
  /**
   * `run/step/N`.
   */
  name: string;
  /**
   * What its templates read, by reference; long values clipped.
   */
  inputs: {
    [k: string]: JsonValue;
  };
  preview: JsonValue;
  outputs: {
    [k: string]: JsonValue;
  };
  fault: Fault | null;
  /**
   * What it guessed or left out when it read a file.
   */
  notes: string[];
  started_at: string | null;
  milliseconds: number;
  input_tokens: number;
  output_tokens: number;
  /**
   * When the wait ends, or the next attempt is made.
   */
  due_at: string | null;
  decision: Decision | null;
}
export interface RunList {
  runs: Run[];
  /**
   * Pass as `before` for the next page; absent on the last.
   */
  next: string | null;
}
export interface RunRequest {
  inputs?: {
    [k: string]: JsonValue;
  };
  /**
   * The live version when absent.
   */
  version?: number | null;
  /**
   * Run the draft instead. Its writes are simulated.
   */
  draft?: boolean;
  /**
   * Consent to send the draft's writes, in this run only.
   */
  real_writes?: boolean;
  /**
   * Pause after this many steps.
   */
  steps?: number | null;
}
/**
 * Run every example.
 */
export interface RunTest {
  kind: "run_test";
  /**
   * Consent to really send its writes, in this one test.
   */
  real_writes?: boolean;
}
/**
 * What a key's holder can send to run the live version.
 */
export interface SampleRequest {
  /**
   * Under `/v1/`.
   */
  path: string;
  body: {
    [k: string]: JsonValue;
  };
  /**
   * The names of the files that were uploaded for it.
   */
  uploads: string[];
}
/**
 * Free text: a question, a change or an answer. It never approves or publishes.
 */
export interface Say {
  kind: "say";
  text: string;
}
export interface ScheduleForm {
  cron: string;
  /**
   * A name such as Europe/Berlin.
   */
  zone: string;
  inputs?: {
    [k: string]: JsonValue;
  };
  /**
   * Start a run even if its last one has not ended.
   */
  may_overlap?: boolean;
}
export interface ScopeValue {
  /**
   * A step's id, or `inputs`, `vars`, `now` or `row`.
   */
  source: string;
  expression: string;
  /**
   * The start of its value in the run.
   */
  sample: string;
}
export interface ScopeValues {
  values: ScopeValue[];
}
export interface SearchResults {
  /**
   * The best first.
   */
  passages: Passage[];
  by_meaning: boolean;
  /**
   * Why meaning was not used, although that was wanted.
   */
  note: string | null;
}
export interface SecretInfo {
  name: string;
  /**
   * The only place that it is sent to, if it has one.
   */
  address: string | null;
  saved_at: string;
  problem: string | null;
}
export interface SecretList {
  secrets: SecretInfo[];
}
export interface SecretValue {
  value: string;
}
/**
 * Say what the workflow should do.
 */
export interface SendGoal {
  kind: "send_goal";
  goal: string;
  /**
   * @maxItems 200
   */
  examples?: ExampleSent[];
}
/**
 * Enough of a session's frames to show it at one moment.
 */
export interface SessionSnapshot {
  /**
   * In order: the latest cards, the latest test, and the newest frame and card of each kind.
   */
  frames: (CardFrame | StateFrame | CanvasFrame | RunFrame)[];
  /**
   * Every card from this number on is here; pass it as `before`. 0 if all are.
   */
  since: number;
  /**
   * The session's latest turn, whatever the moment.
   */
  last_turn: number;
}
/**
 * Put one's own address in the place of a template's sample, and test again.
 */
export interface SetAddress {
  kind: "set_address";
  sample: string;
  url: string;
}
export interface Skill {
  name: string;
  version: number;
  workflow: Workflow;
  parameters: Parameter[];
  /**
   * The workflow before its parameters were lifted.
   */
  built: Workflow | null;
  /**
   * Why its constants could not become parameters.
   */
  unlifted: string;
  /**
   * It changed after its first plan, so its goal may not tell all.
   */
  reworked: boolean;
}
/**
 * One version of a skill.
 */
export interface SkillDetail {
  summary: SkillSummary;
  skill: Skill;
}
export interface SkillSummary {
  name: string;
  goal: string;
  audited: boolean;
  retired: boolean;
  versions: SkillVersionInfo[];
}
export interface SkillVersionInfo {
  number: number;
  saved_by: string;
  saved_at: string;
}
export interface SkillList {
  skills: SkillSummary[];
}
/**
 * Finish without saving a skill.
 */
export interface SkipLearning {
  kind: "skip_learning";
}
export interface Starter {
  title: string;
  goal: string;
  examples: Example[];
}
export interface StepAnswer {
  /**
   * Needed only if several wait for an answer.
   */
  step: string | null;
  path: number[] | null;
  comment: string;
}
/**
 * End the work in progress.
 */
export interface Stop {
  kind: "stop";
}
/**
 * The one message that a client sends.
 */
export interface Submission {
  /**
   * The client's own; a repeat does nothing.
   */
  id: string;
  /**
   * The session version seen. Only `stop` may leave it out.
   */
  version?: number | null;
  action:
    | SendGoal
    | OpenWorkflow
    | SubmitRequirements
    | ConfirmResources
    | RefreshResources
    | ApprovePlan
    | Revise
    | Discard
    | RunTest
    | ProvideTestdata
    | ApproveRepair
    | AcceptOutputs
    | KeepDraft
    | PublishWorkflow
    | AcceptLearning
    | SkipLearning
    | Revert
    | Redo
    | RetryAfterRevert
    | ContinueAdjusting
    | Fix
    | EditDraft
    | Restore
    | SetAddress
    | RefreshDraft
    | Say
    | Stop
    | Proceed;
  /**
   * After `holds_key`: make the key a secret of this name.
   */
  store_key_as?: string | null;
  /**
   * After `holds_key`: send the text as it is.
   */
  send_key?: boolean;
}
/**
 * Answer the form and ask for a plan. What is left out stays as it was.
 */
export interface SubmitRequirements {
  kind: "submit_requirements";
  goal?: string | null;
  /**
   * By question id.
   */
  answers?: {
    [k: string]: string;
  };
  examples?: ExampleSent[] | null;
}
export interface Summary {
  /**
   * `GET /api/values/ID` gives the value.
   */
  id: string;
  type: "text" | "list" | "object" | "file";
  /**
   * Its characters, items or fields; of a file, its bytes.
   */
  length: number;
  /**
   * About how many bytes it takes as JSON.
   */
  size: number;
  /**
   * Of a file.
   */
  name: string;
  /**
   * Of a list or object.
   */
  has_files: boolean;
  preview: JsonValue;
}
export interface TemplateList {
  /**
   * Newest first.
   */
  own: TemplateSummary[];
  gallery: TemplateSummary[];
}
export interface TemplateSummary {
  id: string;
  title: string;
  goal: string;
  /**
   * The kind of each step.
   */
  kinds: string[];
  examples: number;
  asks_a_model: boolean;
}
export interface TemplateTitle {
  title: string;
}
export interface Transcript {
  conversation_id: string;
  turns: ChatTurn[];
  /**
   * Those that steps set, as the last answer left them.
   */
  variables: {
    [k: string]: JsonValue;
  };
}
export interface Version {
  number: number;
  revision: number;
  workflow_hash: string;
  verdict: "passed" | "ran" | "failed" | "unknown";
  waiver: string | null;
  inputs: {
    [k: string]: Input;
  };
  chat: Chat | null;
  published_by: string;
  published_at: string;
  live: boolean;
}
export interface VersionList {
  versions: Version[];
}
export interface WorkflowChange {
  workflow: WorkflowSummary;
  /**
   * What else came of it.
   */
  notes: string[];
}
export interface WorkflowSummary {
  id: string;
  name: string;
  /**
   * No other listed workflow has it.
   */
  title: string;
  /**
   * Whether a person gave the title, which then stands in for the draft's own.
   */
  renamed: boolean;
  /**
   * The draft's own title, or else its name.
   */
  draft_title: string;
  goal: string;
  steps: number;
  /**
   * Its latest conversation.
   */
  session_id: string;
  phase: "goal" | "plan" | "build" | "test" | "review" | "done";
  live_version: number | null;
  scheduled: boolean;
  unfinished_runs: number;
  updated_at: string;
  removed_at: string | null;
}
/**
 * What opening a file gives.
 */
export interface WorkflowFile {
  workflow: Workflow;
  /**
   * By step or note id, as in `Positions`.
   */
  positions: {
    [k: string]: Position;
  };
  /**
   * What did not carry over from another program's file.
   */
  remarks: string[];
}
export interface WorkflowList {
  workflows: WorkflowSummary[];
}
export interface WorkflowTitle {
  title: string;
}
export interface WorkspaceInfo {
  planner: string;
  policy: Policy;
  starters: Starter[];
}
/**
 * A suggestion for the step's `prompt`. Nothing is changed.
 */
export interface WrittenPrompt {
  prompt: string;
}

export const ROLES = [
  "viewer",
  "builder",
  "publisher",
  "admin"
];

export const LOCAL_ACTOR = "local";

export const SYSTEM_ACTORS = [
  "local",
  "outside",
  "a visitor",
  "the schedule"
];

export const ACTIVE_STATUSES = [
  "running",
  "waiting",
  "paused",
  "needs_reconciliation"
];

export const OPERATOR_LABELS: Record<string, string> = {
  "==": "is",
  "!=": "is not",
  ">": "is over",
  ">=": "is at least",
  "<": "is under",
  "<=": "is at most",
  "not contains": "does not contain",
  "in": "is one of",
  "not in": "is none of",
  "empty": "is empty",
  "not empty": "is not empty"
};

export const TRIGGER_LABELS: Record<string, string> = {
  "form": "the form",
  "webhook": "the webhook",
  "schedule": "the schedule",
  "api_key": "an API key",
  "chat": "a chat message",
  "person": "a person",
  "command_line": "the command line",
  "rerun": "a rerun",
  "notification": "a notification rule"
};

export const SAMPLES_REQUEST = "Make up sample inputs";

export const DOCUMENT_SUFFIXES = [
  ".pdf",
  ".docx",
  ".doc",
  ".odt",
  ".rtf",
  ".pptx",
  ".ppt",
  ".odp",
  ".xlsx",
  ".xls",
  ".xlsb",
  ".ods",
  ".csv",
  ".tsv",
  ".html",
  ".htm",
  ".md",
  ".markdown",
  ".txt"
];

export const MAX_TITLE_LENGTH = 120;

export const MAX_RETENTION_DAYS = 36500;
