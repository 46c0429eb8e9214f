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
    Plan,
    Proposal,
    Question,
    Situation,
    Work,
    slots_of,
)
from contract.shape import digest
from contract.workflow.examples import Example
from contract.workflow.model import Workflow
from contract.workflow.parameters import filled
from contract.workflow.references import parts
from contract.workspace import Skill

LEAST_LIKENESS = 0.5
MOST_TRIED = 3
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
    doubts: list[str]
    """The reasons why the user must confirm it."""

    def is_sure(self) -> bool:
        return not (self.failure or self.doubts)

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
            text += f" {' '.join(self.doubts)} Use it as it is?"
        choices = [DO_NOT_USE] if self.failure else [USE, DO_NOT_USE]
        return Question(id=QUESTION + digest(text), text=text, choices=choices)

    def plan(self) -> Plan:
        origin = f"This comes from the skill {self.skill.name}, version {self.skill.version}"
        return Plan(
            workflow=self.workflow,
            skill=self.skill.name,
            coverage=[] if self.match.added else [Coverage(requirement=self.workflow.goal, steps=self._steps())],
            assumptions=[f"{origin}, built for: {self.skill.workflow.goal}", *self.values(), *self.doubts],
            left_out=self.match.added,
        )

    def _steps(self) -> list[str]:
        return [step.id for step in self.workflow.steps]


class SkillPlanner:
    def __init__(self, behind: Planner, db: Database, engine: Engine, *, has_model: bool) -> None:
        """With a model, only a sure skill is used. Without one, skills get the goals that `inner` cannot plan."""
        self._behind, self._db, self._engine, self._has_model = behind, db, engine, has_model

    def analyse(self, brief: Brief) -> Analysis:
        began = perf_counter()
        fit, _ = self._choose(brief)
        if fit is None:
            return self._behind.analyse(brief)
        inputs, outputs = slots_of(fit.workflow)
        return Analysis(
            work=_work(began, fit),
            message=f"Your goal is like that of the skill {fit.skill.name}.",
            requirements=[brief.goal],
            questions=[] if fit.is_sure() else [fit.question()],
            inputs=inputs,
            outputs=outputs,
        )

    def plan(self, brief: Brief) -> Proposal:
        began = perf_counter()
        if brief.skill:
            return self._from_chosen(brief, brief.skill, began)
        fit, behind = self._choose(brief)
        if fit is None:
            return behind()
        if fit.is_sure() or (not fit.failure and _says_yes(_answer(brief, fit))):
            return Proposal(work=_work(began, fit), plan=fit.plan())
        message = f"The skill {fit.skill.name} is close, but I cannot be sure that it does what you ask."
        others = behind().questions if fit.failure or fit.match.added else []
        return Proposal(work=_work(began, fit), questions=[fit.question(), *others], message=message)

    def change(self, brief: Brief, base: Workflow, request: str) -> Proposal:
        return self._behind.change(_without_skill_answers(brief), base, request)

    def diagnose(self, evidence: Evidence) -> Diagnosis:
        return self._behind.diagnose(evidence)

    def sample_inputs(self, workflow: Workflow) -> list[Example]:
        return self._behind.sample_inputs(workflow)

    def interpret(self, text: str, situation: Situation) -> Intent:
        return self._behind.interpret(text, situation)

    def _choose(self, brief: Brief) -> tuple[SkillCandidate | None, Callable[[], Proposal]]:
        """Returns the skill to use or ask about, and a cached function that gets the wrapped planner's proposal."""
        behind = cache(lambda: self._behind.plan(_without_skill_answers(brief)))
        like = self._like(brief.goal)
        if self._has_model:
            fits = [self._fit(skill, made, brief) for skill, made in like if not (made.added or made.dropped)]
            return next(filter(SkillCandidate.is_sure, fits), None), behind
        if not like or behind().plan or _has_declined(brief):
            return None, behind
        fits = [self._fit(skill, made, brief) for skill, made in like]
        return min(fits, key=lambda fit: (not fit.is_sure(), bool(fit.failure))), behind

    def _like(self, goal: str) -> list[tuple[Skill, GoalMatch]]:
        with self._db.read() as connection:
            likeness = {name: match(its, [], goal).likeness for name, its in skills.goals(connection).items()}
            best = sorted(likeness, key=lambda name: -likeness[name])[:MOST_TRIED]
            found = [skills.latest(connection, name) for name in best if likeness[name] >= LEAST_LIKENESS]
        return [(skill, match(skill.workflow.goal, skill.parameters, goal)) for skill in found if skill]

    def _from_chosen(self, brief: Brief, name: str, began: float) -> Proposal:
        """Plans from the skill that the user chose. It must still pass their examples."""
        with self._db.read() as connection:
            skill = skills.latest(connection, name) if name in skills.goals(connection) else None
        if skill is None:
            return Proposal(work=Work(planner="skills"), message=f"No skill in use is called {name}.")
        fit = self._fit(skill, match(skill.workflow.goal, skill.parameters, brief.goal), brief)
        if fit.failure:
            message = f"The skill {name} does not give what your example expects: {fit.failure}"
            return Proposal(work=_work(began, fit), message=message)
        return Proposal(work=_work(began, fit), plan=fit.plan())

    def _fit(self, skill: Skill, made: GoalMatch, brief: Brief) -> SkillCandidate:
        made.added += [answer.text for answer in _without_skill_answers(brief).answers if answer.text.strip()]
        same_values = all(made.values[one.name] == one.value for one in skill.parameters)
        examples = brief.examples or (skill.workflow.examples if same_values else [])
        workflow = filled(skill.built or skill.workflow, skill.parameters, made.values)
        workflow = workflow.model_copy(update={"name": skill.name, "goal": brief.goal, "examples": examples})
        own = [example for example in brief.examples if not (example.skip or example.generated)]
        results = [self._engine.tester.rehearse(workflow, example) for example in own]
        failures = [
            " ".join(one.message for one in result.mismatches[:3]) or result.fault.message
            for result in results
            if result.fault and result.verdict == "failed"
        ]
        verdicts = {result.verdict for result in results}
        data = "\n".join(leaf for example in own for _, leaf in parts(example.inputs, "") if isinstance(leaf, str))
        doubts = [
            *(f"Nothing in the skill answers “{words}”." for words in made.added),
            *(f"The skill also goes by “{words}”, which you did not say." for words in made.dropped),
            *(f"“{text}” is taken as a text to look for." for text in made.bare if not phrase(text).search(data)),
            *["It was changed after its first plan, so its goal may not tell all that it does."] * skill.reworked,
            *["No example of yours proves it yet."] * ("passed" not in verdicts or "unknown" in verdicts),
        ]
        return SkillCandidate(skill, made, workflow, failures[0] if failures else "", doubts)


def _answer(brief: Brief, fit: SkillCandidate) -> str:
    return next((answer.text for answer in brief.answers if answer.question.id == fit.question().id), "")


def _says_yes(text: str) -> bool:
    return text.strip(" .!").casefold() in (USE.casefold(), "yes")


def _without_skill_answers(brief: Brief) -> Brief:
    """Removes yes and no answers about skills, which are not part of the task."""
    answers = [
        answer
        for answer in brief.answers
        if not (answer.question.id.startswith(QUESTION) and (_says_yes(answer.text) or _says_no(answer.text)))
    ]
    return brief.model_copy(update={"answers": answers})


def _has_declined(brief: Brief) -> bool:
    return any(answer.question.id.startswith(QUESTION) and _says_no(answer.text) for answer in brief.answers)


def _says_no(text: str) -> bool:
    return text.strip(" .!").casefold() in (DO_NOT_USE.casefold(), "no")


def _work(began: float, fit: SkillCandidate) -> Work:
    differences = len(fit.match.added) + len(fit.match.dropped)
    trace = [f"Laid the goal beside that of the skill {fit.skill.name}. Differences unaccounted for: {differences}."]
    return Work(planner="skills", trace=trace, milliseconds=round((perf_counter() - began) * 1000))
