/**
 * Explains files that belong together: a plan, its state, its sources. Several plans come oldest first.
 * Rejects with an error named `Refusal`, whose message says what would help, if they cannot be read.
 */
export function explain(files: Iterable<Input>, options?: ExplainOptions): Promise<Report>;

export interface ExplainOptions {
  /** The sources from before the edit: the files of their folder, or one archive, earlier saved plan or unified diff. */
  base?: Iterable<Input>;
}

/**
 * Reports the plan that Terraform would make, as `whyplan predict` does. The files are a saved plan or a state, and the
 * edited sources. A state needs `base`: the sources that it was applied from. It rejects as {@link explain} does.
 */
export function predict(files: Iterable<Input>, options?: PredictOptions): Promise<Report>;

export interface PredictOptions extends ExplainOptions {
  /** Each value as `-var` spells it. */
  variables?: Record<string, string>;
  /** The names of some of the files, to read as `-var-file` does. */
  varFiles?: Iterable<string>;
  /** Addresses, as for `-replace`. */
  replace?: Iterable<string>;
}

/**
 * Evaluates expressions against the last plan among the files, or against sources alone, as `whyplan eval` does.
 * `in` is the address of a module instance, such as `module.app["web"]`. It rejects as {@link explain} does.
 */
export function evaluate(
  files: Iterable<Input>,
  expressions: Iterable<string>,
  options?: { in?: string },
): Promise<Evaluation[]>;

/** One for each expression, in order. */
export type Evaluation =
  | {
      /** As plan JSON spells `after`. A secret, and all that is made from one, is a mask. */
      value: unknown;
      /** As plan JSON spells `after_unknown`. */
      unknown: unknown;
      /** Spelt as `unknown` is, if some part is masked. */
      sensitive?: unknown;
      /** Where the first 20 unknown parts come from. The path of the whole value is empty. */
      origins?: { path: string; origin: string }[];
    }
  | { error: string };

/** The form of a file is told from its content. A `File` is accepted as it is. */
export type Input =
  | { name: string; content: string | ArrayBuffer | ArrayBufferView | Blob }
  | (Blob & { name: string; webkitRelativePath?: string });

/** What `whyplan explain --format json` prints. It holds no secret. */
export interface Report {
  format_version: 1;
  /** One for each plan found. A state, or sources alone, give one with no changes. */
  plans: Plan[];
  findings: Finding[];
  warnings: string[];
}

export interface Plan {
  name: string;
  /** Present if whyplan made this plan, and Terraform did not. */
  predicted?: true;
  /** The answer in a sentence or two. */
  headline: string;
  summary: Summary;
  /** The most harmful first. */
  causes: Cause[];
  /** With the sources from before, the edits that change nothing. */
  idle_edits?: { title: string; names: string[]; at: Line[] }[];
  changes: Change[];
  edges: Edge[];
  /** Absent in a report of an earlier release. */
  errors?: PlanError[];
  /** The outputs that change. Absent in a report of an earlier release, as is `drift`. */
  outputs?: { name: string; action: "create" | "update" | "delete"; roots: string[]; change?: string }[];
  /** What changed outside Terraform. */
  drift?: { address: string; action: "update" | "delete"; attributes: string[] }[];
  /** The name of its root module, where there are several. */
  unit?: string;
  /** The plan that the unit will have after those that it reads from are applied. */
  later?: Later;
}

export interface Later {
  /** Those units. */
  after: string[];
  changes: Change[];
  errors: PlanError[];
  causes: Cause[];
  /** Present if the units are joined only by the name or the tags that a data source asks for. */
  inferred?: true;
  /** Present if not all of it could be worked out. */
  incomplete?: true;
}

/** An error from planning or applying. */
export interface PlanError {
  summary: string;
  detail: string;
  addresses: string[];
  at?: Line;
  /** Indexes into {@link Report.findings} of those that explain it. */
  findings: number[];
}

/** `add`, `change` and `destroy` count as Terraform's `Plan:` line does. */
export interface Summary {
  add: number;
  change: number;
  destroy: number;
  /** All the instances that the input knows of, data sources included. */
  resources: number;
}

export interface Cause {
  title: string;
  roots: string[];
  /** How many changes it causes. */
  changes: number;
  /** Those changes. This and the next three are absent only in a report of an earlier release. */
  addresses?: string[];
  /** What was edited, such as `var.cidr`. Several are candidates, the likeliest first. */
  names?: string[];
  at?: Line[];
  evidence?: "proven" | "replayed" | "inferred";
  /** Present if no edit explains it. */
  not_from_this_change?: "drift" | "lookup" | "provider-upgrade" | "unapplied" | "run" | "behind";
}

export interface Line {
  file: string;
  line: number;
}

export interface Change {
  address: string;
  /** Present for an old object that an earlier replacement left behind. */
  deposed?: true;
  /** `no-op` is an import or a move that changes nothing else. */
  action: "create" | "update" | "replace" | "delete" | "read" | "forget" | "invoke" | "no-op" | "unrecognised";
  /** In a prediction, the other actions that Terraform might choose. */
  could_be?: Change["action"][];
  /** Attribute paths, such as `disk[0].size`. */
  forces_replacement: string[];
  /** The addresses at which the chains that end here begin. */
  roots: string[];
  /** Of an update or a replacement, each unknown part of an argument. */
  unknowns?: Unknown[];
  /** Present if its unknown values will all come back as they were. */
  changes_nothing?: true;
}

export interface Unknown {
  /** Spelt as in `forces_replacement`. */
  attribute: string;
  outcome: "same" | "differs" | "unsure";
  /** The value with its holes named, such as `arn:aws:s3:::⟨aws_s3_bucket.logs.id⟩`. */
  preview: string;
}

export interface Edge {
  from: string;
  from_attribute: string;
  to: string;
  to_attribute: string;
  kind: "replacement" | "unknown" | "value" | "deferral" | "trigger";
  evidence: "proven" | "inferred";
}

export interface Finding {
  rule: string;
  /** An index into {@link Report.plans}. */
  plan: number;
  severity: "danger" | "warning" | "note";
  certainty: "certain" | "likely" | "possible";
  addresses: string[];
  message: string;
  fix: string;
  /** For an error, the steps from its cause on. `text` goes on from `name`. */
  path?: { name: string; text: string; at?: Line; fix?: true }[];
  /** Where and why it is accepted. */
  accepted?: string;
  /** What the plan would count with the finding's patch. Present only if that patch was planned and is offered. */
  after_fix?: Omit<Summary, "resources">;
  /** Present if it is about the plan that the unit will have after others are applied. */
  later?: true;
}
