"""The saved skills that a workflow calls, and those that they call."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from builder.engine.errors import StepError
from builder.engine.program import Program
from builder.resources import legacy_keys
from builder.resources.secrets import Secrets
from builder.store import skills
from builder.store.database import Database
from contract import limits
from contract.workflow.control_steps import SkillStep
from contract.workflow.model import Workflow
from contract.workflow.model_steps import AgentStep
from contract.workflow.names import hint
from contract.workflow.problems import Need
from contract.workflow.steps import walk
from contract.workflow.validate import validate
from contract.workspace import Skill

SkillRef: TypeAlias = tuple[str, int]  # a skill's name and version


class SkillLoader:
    """A saved version never changes, so it is read once."""

    def __init__(self, db: Database, secrets: Secrets) -> None:
        self._db, self._secrets = db, secrets
        self._read: dict[SkillRef, Skill] = {}
        self._programs: dict[SkillRef, Program] = {}

    def find(self, pin: SkillRef) -> Skill | None:
        if pin not in self._read:
            with self._db.read() as connection:
                found = skills.version(connection, *pin)
            if found:
                self._read[pin] = legacy_keys.move_legacy_keys(found, self._secrets)[0]
        return self._read.get(pin)

    def called_by(self, workflow: Workflow) -> list[Skill]:
        """Each that exists, at any depth, once."""
        found: dict[SkillRef, Skill] = {}
        callers = [workflow]
        while callers:
            for pin in _pins(callers.pop()):
                if pin not in found and (skill := self.find(pin)):
                    found[pin] = skill
                    callers.append(skill.workflow)
        return list(found.values())

    def needs(self, workflow: Workflow) -> list[Need]:
        """Each skill that cannot be called as the workflow calls it, with the reason."""
        check, steps = _Check(self), dict[tuple[str, str], list[str]]()
        for step in walk(workflow.steps):
            for pin in step.skills():
                if reason := check.problem(pin, ()) or (isinstance(step, SkillStep) and check.misfit(step)):
                    steps.setdefault((pin[0], reason), []).append(step.id)
        return [Need(kind="skill", name=name, reason=reason, steps=ids) for (name, reason), ids in steps.items()]

    def program(self, pin: SkillRef) -> Program:
        """Raises StepError if the skill, or one that it calls, cannot be called."""
        if pin not in self._programs:
            if problem := _Check(self).problem(pin, ()):
                raise StepError("unavailable", problem, field="skill")
            self._programs[pin] = Program(self._read[pin].workflow, workflow_hash="")
        return self._programs[pin]

    def writes(self, skill: Skill) -> bool:
        workflows = [skill.workflow, *(inner.workflow for inner in self.called_by(skill.workflow))]
        steps = [step for workflow in workflows for step in walk(workflow.steps)]
        calls = [call for step in steps if isinstance(step, AgentStep) for call in step.tool_steps()]
        return any(step.writes() and not step.skills() for step in (*steps, *calls))


@dataclass
class _Check:
    skills: SkillLoader
    sound: set[tuple[SkillRef, int]] = field(default_factory=set)  # with the depth at which it was found so

    def problem(self, pin: SkillRef, callers: tuple[SkillRef, ...]) -> str | None:
        if (pin, len(callers)) in self.sound:
            return None
        chain = " → ".join(name for name, _ in (*callers, pin))
        if pin in callers:
            return f"These skills call each other in a circle: {chain}."
        if len(callers) >= limits.SKILL_NESTING:
            return f"Skills are nested more than {limits.SKILL_NESTING} deep, which is the limit: {chain}."
        skill = self.skills.find(pin)
        if skill is None:
            return f"The skill {pin[0]}, version {pin[1]}, is not saved here."
        if problems := validate(skill.workflow):
            return f"The skill {pin[0]} cannot run. {problems[0].describe()}"
        for step in walk(skill.workflow.steps):
            for inner in step.skills():
                if found := self.problem(inner, (*callers, pin)) or (isinstance(step, SkillStep) and self.misfit(step)):
                    return found
        self.sound.add((pin, len(callers)))
        return None

    def misfit(self, step: SkillStep) -> str | None:
        skill = self.skills.find((step.skill, step.version))
        assert skill is not None
        declared = skill.workflow.inputs
        if step.only_reads and self.skills.writes(skill):
            return f"The skill {skill.name} changes something outside, but its step is marked `only_reads`."
        for name in step.inputs:
            if name not in declared:
                return f"The skill {skill.name} has no input '{name}'.{hint(name, declared)}"
        missing = [name for name, wanted in declared.items() if wanted.required and name not in step.inputs]
        return f"The skill {skill.name} needs the input '{missing[0]}'." if missing else None


def _pins(workflow: Workflow) -> Iterator[SkillRef]:
    return (pin for step in walk(workflow.steps) for pin in step.skills())
