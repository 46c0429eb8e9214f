"""Builds from a saved skill where one fits, and passes everything else to the wrapped planner."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from time import perf_counter

from builder.engine.engine import Engine
from builder.planner.skills.matching import GoalMatch, match
from builder.store import skills
from builder.store.database import Database
from contract.env import Planner
from contract.goal_values import phrase
from contract.planning import (
    Analysis,
    Brief,
    Coverage,
    Diagnosis,
    Evidence,
    Intent,
    MessageContext,
    Plan,
    PlannerTrace,
    Proposal,
    Question,
    slots_of,
)
from contract.shape import digest, replace
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from contract.workflow.parameters import filled
from contract.workflow.references import parts
from contract.workspace import Skill

MIN_SIMILARITY = 0.5
MAX_CANDIDATES = 3
QUESTION = "skill_"
USE, DO_NOT_USE = "Use the skill", "Do not use it"


@dataclass
class SkillCandidate:
    """A skill filled in for a brief, with the result of trying it on the examples."""

    skill: Skill
    match: GoalMatch
    workflow: Workflow
    failure: str
    """How it fails an example, or ""."""
    caveats: list[str]
    """The reasons why the user must confirm it."""

    def is_sure(self) -> bool:
        return not (self.failure or self.caveats)

    def values(self) -> list[str]:
        return [
            f"{one.name} is {self.match.values[one.name]}"
            + ("" if self.match.values[one.name] == one.value else f" (the skill has {one.value})")
            for one in self.skill.parameters
        ]

    def question(self) -> Question:
        """Asks whether to use the skill. The id hashes the text, so that a yes does not carry over to other values."""
        values = f" Here {', and '.join(self.values())}." if self.skill.parameters else ""
        text = f"The skill {self.skill.name} was built for: {self.skill.workflow.goal.rstrip('. ')}.{values}"
        if self.failure:
            text += f" But it does not give what your example expects: {self.failure} What is different?"
        else:
            text += f" {' '.join(self.caveats)} Use it as it is?"
        choices = [DO_NOT_USE] if self.failure else [USE, DO_NOT_USE]
        return Question(id=QUESTION + digest(text), text=text, choices=choices)

    def plan(self) -> Plan:
        steps = [step.id for step in self.workflow.steps]
        origin = f"This comes from the skill {self.skill.name}, version {self.skill.version}"
        return Plan(
            workflow=self.workflow,
            skill=self.skill.name,
            coverage=[] if self.match.added else [Coverage(requirement=self.workflow.goal, steps=steps)],
            assumptions=[f"{origin}, built for: {self.skill.workflow.goal}", *self.values(), *self.caveats],
            left_out=self.match.added,
        )


class SkillPlanner:
    def __init__(self, inner: Planner, db: Database, engine: Engine, *, has_model: bool) -> None:
        """With a model, only a sure skill is used. Without one, skills get the goals that `inner` cannot plan."""
        self._inner, self._db, self._engine, self._has_model = inner, db, engine, has_model

    def analyse(self, brief: Brief) -> Analysis:
        started = perf_counter()
        candidate, _ = self._choose(brief)
        if candidate is None:
            return self._inner.analyse(brief)
        inputs, outputs = slots_of(candidate.workflow)
        return Analysis(
            work=_work(started, candidate),
            message=f"Your goal is like that of the skill {candidate.skill.name}.",
            requirements=[brief.goal],
            questions=[] if candidate.is_sure() else [candidate.question()],
            inputs=inputs,
            outputs=outputs,
        )

    def plan(self, brief: Brief) -> Proposal:
        started = perf_counter()
        if brief.skill:
            return self._from_chosen(brief, brief.skill, started)
        candidate, inner = self._choose(brief)
        if candidate is None:
            return inner()
        said = next((answer.text for answer in brief.answers if answer.question.id == candidate.question().id), "")
        if candidate.is_sure() or (not candidate.failure and _choice(said) == USE):
            return Proposal(work=_work(started, candidate), plan=candidate.plan())
        message = f"The skill {candidate.skill.name} is close, but I cannot be sure that it does what you ask."
        others = inner().questions if candidate.failure or candidate.match.added else []
        return Proposal(work=_work(started, candidate), questions=[candidate.question(), *others], message=message)

    def change(self, brief: Brief, base: Workflow, request: str) -> Proposal:
        return self._inner.change(_without_skill_answers(brief), base, request)

    def diagnose(self, evidence: Evidence) -> Diagnosis:
        return self._inner.diagnose(evidence)

    def sample_inputs(self, workflow: Workflow) -> list[Example]:
        return self._inner.sample_inputs(workflow)

    def interpret(self, text: str, situation: MessageContext) -> Intent:
        return self._inner.interpret(text, situation)

    def _choose(self, brief: Brief) -> tuple[SkillCandidate | None, Callable[[], Proposal]]:
        """Returns the skill to use or ask about, and a cached function that gets the wrapped planner's proposal."""
        inner = cache(lambda: self._inner.plan(_without_skill_answers(brief)))
        similar = self._similar_skills(brief.goal)
        if self._has_model:
            candidates = [
                self._candidate(skill, made, brief) for skill, made in similar if not (made.added or made.dropped)
            ]
            return next(filter(SkillCandidate.is_sure, candidates), None), inner
        if not similar or inner().plan or _has_declined(brief):
            return None, inner
        candidates = [self._candidate(skill, made, brief) for skill, made in similar]
        return min(candidates, key=lambda candidate: (not candidate.is_sure(), bool(candidate.failure))), inner

    def _similar_skills(self, goal: str) -> list[tuple[Skill, GoalMatch]]:
        with self._db.read() as connection:
            similarity = {name: match(its, [], goal).similarity for name, its in skills.goals(connection).items()}
            best = sorted(similarity, key=lambda name: -similarity[name])[:MAX_CANDIDATES]
            found = [skills.latest(connection, name) for name in best if similarity[name] >= MIN_SIMILARITY]
        return [(skill, match(skill.workflow.goal, skill.parameters, goal)) for skill in found if skill]

    def _from_chosen(self, brief: Brief, name: str, started: float) -> Proposal:
        """Plans from the skill that the user chose. It must still pass their examples."""
        with self._db.read() as connection:
            skill = skills.latest(connection, name) if name in skills.goals(connection) else None
        if skill is None:
            return Proposal(work=PlannerTrace(planner="skills"), message=f"No skill in use is called {name}.")
        candidate = self._candidate(skill, match(skill.workflow.goal, skill.parameters, brief.goal), brief)
        if candidate.failure:
            message = f"The skill {name} does not give what your example expects: {candidate.failure}"
            return Proposal(work=_work(started, candidate), message=message)
        return Proposal(work=_work(started, candidate), plan=candidate.plan())

    def _candidate(self, skill: Skill, made: GoalMatch, brief: Brief) -> SkillCandidate:
        made.added += [answer.text for answer in _without_skill_answers(brief).answers if answer.text.strip()]
        same_values = all(made.values[one.name] == one.value for one in skill.parameters)
        examples = brief.examples or (skill.workflow.examples if same_values else [])
        workflow = filled(skill.built or skill.workflow, skill.parameters, made.values)
        workflow = replace(workflow, name=skill.name, goal=brief.goal, examples=examples)
        own = [example for example in brief.examples if not (example.skip or example.generated)]
        results = [self._engine.tester.rehearse(workflow, example) for example in own]
        failures = [
            " ".join(one.message for one in result.mismatches[:3]) or result.fault.message
            for result in results
            if result.fault and result.verdict == "failed"
        ]
        verdicts = {result.verdict for result in results}
        data = "\n".join(leaf for example in own for _, leaf in parts(example.inputs, "") if isinstance(leaf, str))
        caveats = [
            *(f"Nothing in the skill answers “{words}”." for words in made.added),
            *(f"The skill also goes by “{words}”, which you did not say." for words in made.dropped),
            *(f"“{text}” is taken as a text to look for." for text in made.bare if not phrase(text).search(data)),
            *["It was changed after its first plan, so its goal may not tell all that it does."] * skill.reworked,
            *["No example of yours proves it yet."] * ("passed" not in verdicts or "unknown" in verdicts),
        ]
        return SkillCandidate(skill, made, workflow, failures[0] if failures else "", caveats)


def _choice(text: str) -> str | None:
    """Reads an answer about a skill as USE or DO_NOT_USE, or returns None if it says something else."""
    choices = {"yes": USE, "no": DO_NOT_USE, USE.casefold(): USE, DO_NOT_USE.casefold(): DO_NOT_USE}
    return choices.get(text.strip(" .!").casefold())


def _without_skill_answers(brief: Brief) -> Brief:
    """Removes yes and no answers about skills, which are not part of the task."""
    answers = [one for one in brief.answers if not (one.question.id.startswith(QUESTION) and _choice(one.text))]
    return replace(brief, answers=answers)


def _has_declined(brief: Brief) -> bool:
    return any(one.question.id.startswith(QUESTION) and _choice(one.text) == DO_NOT_USE for one in brief.answers)


def _work(started: float, candidate: SkillCandidate) -> PlannerTrace:
    differences = len(candidate.match.added) + len(candidate.match.dropped)
    trace = [
        f"Laid the goal beside that of the skill {candidate.skill.name}. Differences unaccounted for: {differences}."
    ]
    return PlannerTrace(planner="skills", trace=trace, milliseconds=round((perf_counter() - started) * 1000))
