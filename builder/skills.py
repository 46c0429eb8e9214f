"""Lists, tests and retires saved skills."""

from uuid import uuid4

from builder.engine.engine import Engine
from builder.store import audit_log, audited_resources, skills, tables
from builder.store.database import Database
from contract.api import SkillDetail, SkillList, SkillSummary
from contract.errors import NotFound
from contract.runs import Report
from contract.wording import hint


class SkillLibrary:
    def __init__(self, db: Database, engine: Engine) -> None:
        self._db, self._engine = db, engine

    def listing(self) -> SkillList:
        with self._db.read() as connection:
            return SkillList(skills=skills.summaries(connection, audited_resources.marked(connection, "skill")))

    def detail(self, name: str, version: int | None = None) -> SkillDetail:
        """Return the given version, or else the newest."""
        summary = self._summary(name)
        number = version or summary.versions[0].number
        found = self._engine.skills.find((name, number)) if number <= summary.versions[0].number else None
        if found is None:
            raise NotFound(f"The skill {name} has no version {number}.")
        return SkillDetail(summary=summary, skill=found)

    def test(self, name: str, version: int | None = None) -> Report:
        """Run the skill's examples with simulated writes."""
        return self._engine.test(self.detail(name, version).skill.workflow, key=uuid4().hex)

    def set_retired(self, name: str, retired: bool) -> None:
        if self._summary(name).retired != retired:
            with self._db.write() as connection:
                tables.skills.change(connection, {"name": name}, retired=retired)
                audit_log.record(connection, "policy", name, "Retired the skill" if retired else "Restored the skill")

    def _summary(self, name: str) -> SkillSummary:
        known = {summary.name: summary for summary in self.listing().skills}
        if name not in known:
            raise NotFound(f"There is no skill named {name}.{hint(name, known)}")
        return known[name]
