// Names for the unions that the generated contract spells out in place.
import type { CardFrame, Frame, Report, SessionView, Submission, Workflow } from "./contract";

export type Action = Submission["action"];
export type Card = CardFrame["card"];
export type Phase = SessionView["phase"];
export type Step = Workflow["steps"][number];
export type StoredFrame = Extract<Frame, { seq: number }>;
export type Verdict = Report["verdict"];
export type JsonObject = Record<string, unknown>;
