"""Loads the saved skills that a workflow calls, and checks that they can be called."""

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
from contract.wording import hint
from contract.workflow.control_steps import SkillStep
from contract.workflow.definition import Workflow
from contract.workflow.model_steps import AgentStep
from contract.workflow.problems import Need
from contract.workflow.steps import walk
from contract.workflow.validate import validate
from contract.workspace import Skill

SkillRef: TypeAlias = tuple[str, int]  # a skill's name and version


class SkillLoader:
    """Caches each skill, because a saved version never changes."""

    def __init__(self, db: Database, secrets: Secrets) -> None:
        self._db, self._secrets = db, secrets
        self._skills: dict[SkillRef, Skill] = {}
        self._programs: dict[SkillRef, Program] = {}

    def find(self, ref: SkillRef) -> Skill | None:
        if ref not in self._skills:
            found = self._db.query(skills.version, *ref)
            if found:
                self._skills[ref] = legacy_keys.move_legacy_keys(found, self._secrets)[0]
        return self._skills.get(ref)

    def called_by(self, workflow: Workflow) -> list[Skill]:
        """Returns each saved skill that the workflow calls, at any depth."""
        found: dict[SkillRef, Skill] = {}
        callers = [workflow]
        while callers:
            for ref in _skill_refs(callers.pop()):
                if ref not in found and (skill := self.find(ref)):
                    found[ref] = skill
                    callers.append(skill.workflow)
        return list(found.values())

    def needs(self, workflow: Workflow) -> list[Need]:
        """Returns a need for each skill that cannot be called as the workflow calls it."""
        checker, steps = _SkillChecker(self), dict[tuple[str, str], list[str]]()
        for step in walk(workflow.steps):
            for ref in step.skills():
                if reason := checker.problem(ref, ()) or (isinstance(step, SkillStep) and checker.call_problem(step)):
                    steps.setdefault((ref[0], reason), []).append(step.id)
        return [Need(kind="skill", name=name, reason=reason, steps=ids) for (name, reason), ids in steps.items()]

    def program(self, ref: SkillRef) -> Program:
        """Raises StepError if the skill, or one that it calls, cannot be called."""
        if ref not in self._programs:
            if problem := _SkillChecker(self).problem(ref, ()):
                raise StepError("unavailable", problem, field="skill")
            self._programs[ref] = Program(self._skills[ref].workflow, workflow_hash="")
        return self._programs[ref]

    def writes(self, skill: Skill) -> bool:
        workflows = [skill.workflow, *(inner.workflow for inner in self.called_by(skill.workflow))]
        steps = [step for workflow in workflows for step in walk(workflow.steps)]
        calls = [call for step in steps if isinstance(step, AgentStep) for call in step.tool_steps()]
        return any(step.writes() and not step.skills() for step in (*steps, *calls))


@dataclass
class _SkillChecker:
    skills: SkillLoader
    valid: set[tuple[SkillRef, int]] = field(default_factory=set)  # each with the depth at which it was checked

    def problem(self, ref: SkillRef, callers: tuple[SkillRef, ...]) -> str | None:
        if (ref, len(callers)) in self.valid:
            return None
        chain = " → ".join(name for name, _ in (*callers, ref))
        if ref in callers:
            return f"These skills call each other in a circle: {chain}."
        if len(callers) >= limits.SKILL_NESTING:
            return f"Skills are nested more than {limits.SKILL_NESTING} deep, which is the limit: {chain}."
        skill = self.skills.find(ref)
        if skill is None:
            return f"The skill {ref[0]}, version {ref[1]}, is not saved here."
        if problems := validate(skill.workflow):
            return f"The skill {ref[0]} cannot run. {problems[0].describe()}"
        for step in walk(skill.workflow.steps):
            for inner in step.skills():
                if found := self.problem(inner, (*callers, ref)) or (
                    isinstance(step, SkillStep) and self.call_problem(step)
                ):
                    return found
        self.valid.add((ref, len(callers)))
        return None

    def call_problem(self, step: SkillStep) -> str | None:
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


def _skill_refs(workflow: Workflow) -> Iterator[SkillRef]:
    return (ref for step in walk(workflow.steps) for ref in step.skills())
