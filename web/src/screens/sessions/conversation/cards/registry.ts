import type { ComponentType } from "react";
import type { Question } from "../../../../contract";
import type { CardOf } from "../../../../shared/session/cards";
import type { Card } from "../../../../types";
import { Challenge } from "./Challenge";
import { ChangeSet } from "./ChangeSet";
import { Failure } from "./Failure";
import { Form } from "./Form";
import { AssistantTurn, BuildLearning, Checkpoint, Decision, Notice, User } from "./messages";
import { Opened } from "./Opened";
import { Plan } from "./Plan";
import { Publish } from "./Publish";
import { ResourceSelect } from "./ResourceSelect";
import { Summary } from "./Summary";
import { TestResult } from "./TestResult";

interface CardKind<Shown> {
  View: ComponentType<{ card: Shown; seq: number }>;
  /** What a screen reader says when the card arrives. */
  announce: (card: Shown) => string;
  /** Whether a revert makes the card obsolete. */
  voidable?: true;
}

const asked = ({ questions }: { questions: Question[] }) => questions.map(({ text }) => text).join(" ");

/** The type requires an entry for every kind of card in the contract. */
const CARDS: { [Kind in Card["kind"]]: CardKind<CardOf<Kind>> } = {
  user: { View: User, announce: () => "" },
  assistant_turn: { View: AssistantTurn, announce: (card) => card.text },
  form: { View: Form, announce: (card) => asked(card) || "Give an example of what goes in and what should come out." },
  challenge: { View: Challenge, announce: (card) => `${card.reason} ${asked(card)}` },
  plan: { View: Plan, announce: (card) => `A plan is ready: ${card.title}`, voidable: true },
  resource_select: { View: ResourceSelect, announce: () => "Check what this plan can use, then continue." },
  opened: { View: Opened, announce: (card) => `Opened ${card.title}` },
  checkpoint: { View: Checkpoint, announce: () => "" },
  change_set: { View: ChangeSet, announce: (card) => card.summary, voidable: true },
  test_result: { View: TestResult, announce: (card) => card.headline, voidable: true },
  error: { View: Failure, announce: (card) => `${card.title}. ${card.message}` },
  decision: { View: Decision, announce: (card) => card.text, voidable: true },
  summary: { View: Summary, announce: () => "The review is ready.", voidable: true },
  publish: { View: Publish, announce: (card) => `Version ${card.version} is live.` },
  build_learning: {
    View: BuildLearning,
    announce: (card) => (card.saved_version === null ? "Keep this as a skill?" : `Saved the skill ${card.name}.`),
  },
  notice: { View: Notice, announce: (card) => card.text },
};

export const kindOf = (card: Card) => CARDS[card.kind] as CardKind<Card>;
