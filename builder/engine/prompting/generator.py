"""How llm and agent steps come to an answer: the history, the sub-agents, a draft, its check, and redos."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Literal, NamedTuple, cast

from builder.engine.errors import StepError
from builder.engine.prompting.caller import ModelCaller
from builder.engine.prompting.prompt import ONLY_DATA, Prompt, as_data, paragraphs
from builder.engine.prompting.queries import fault_of
from builder.engine.result import Result
from builder.llm.interface import ModelMessage, ModelRequest, user
from builder.llm.loop import converse
from builder.llm.model import Model
from contract.errors import Unavailable
from contract.shape import JsonObject
from contract.wording import count
from contract.workflow.model_steps import WritingStep
from contract.workflow.problems import Fault

COMPACT = "Sum up this conversation for someone who must carry it on. Keep every fact, name, number and decision."
MERGE = "Others have each worked on a part of this task. Use their answers to give one answer to the whole."
JUDGE = "Judge whether the answer to the task meets these criteria. Give a brief reason, then the verdict."
VERDICT: JsonObject = {
    "type": "object",
    "properties": {"reason": {"type": "string"}, "verdict": {"enum": ["pass", "fail"]}},
    "required": ["verdict"],
}


class Completion(NamedTuple):
    text: str
    messages: Sequence[ModelMessage]
    """All that led to it, and itself: a redo carries on from here."""


class Check(NamedTuple):
    outcome: Literal["passed", "failed", "no_verdict"]
    note: str


class AnswerGenerator(ABC):
    def __init__(self, step: WritingStep, task: Prompt, asker: ModelCaller) -> None:
        self.asker = asker
        self._step, self._task = step, task

    @abstractmethod
    def draft(self, model: Model, request: ModelRequest) -> Completion: ...

    def model(self, name: str, job: str) -> Model:
        """Each job has a name of its own, and one model object."""
        return self.asker.model(name)

    def part(self, model: Model, request: ModelRequest, job: str) -> str:
        """A sub-agent's answer. It is called in a thread of its own."""
        return converse(model, request, monitor=self.asker.monitor, max_turns=1).text

    def write(self) -> Result:
        step = self._step
        model = self.model(step.model, "turn")
        helpers = {f"part{n}": one.model or step.model for n, one in enumerate(step.sub_agents, 1)}
        models = {job: self.model(name, job) for job, name in helpers.items()}
        task = self._compacted() if step.compact_history and self._task.history else self._task
        request = task.request(*self._parts(task, models))
        redos = step.self_check.redos if step.self_check else 0
        for redo in range(redos + 1):
            draft = self.draft(model, request)
            if not draft.text.strip():
                raise StepError("bad_reply", f"The model {model.label} gave an empty answer.")
            if task.criteria is None:
                return Result(task.outputs(draft.text))
            check = self._check(task, draft.text, f"check{redo + 1}")
            if check.outcome != "failed":
                return Result(task.outputs(draft.text, *check))
            feedback = paragraphs("That answer does not meet the criteria:", task.criteria, check.note, "Answer again.")
            request = replace(request, messages=[*draft.messages, user(feedback)])
        message = f"The answer failed its self-check after {count(redos, 'redo')}. {check.note}".strip()
        return Result(task.outputs(draft.text, *check), fault=Fault(code="bad_reply", message=message))

    def _compacted(self) -> Prompt:
        task = self._task
        said = paragraphs(*(f"{message.role}: {message.text}" for message in task.history))
        request = ModelRequest(system=paragraphs(COMPACT, ONLY_DATA), messages=[user(as_data(said))])
        model = self.model(self._step.model, "history")
        summary = converse(model, request, monitor=self.asker.monitor, max_turns=1).text
        if not summary.strip():
            raise StepError("bad_reply", f"The model {model.label} gave an empty summary of the history.")
        return replace(task, history=[], prompt=paragraphs(as_data(summary, "The conversation so far"), task.prompt))

    def _parts(self, task: Prompt, helpers: dict[str, Model]) -> list[str]:
        if not helpers:
            return []
        requests = [task.request(f"Do only this part of it: {part}") for part in task.parts]
        with ThreadPoolExecutor(len(helpers), thread_name_prefix="sub-agent") as pool:
            answers = list(pool.map(self.part, helpers.values(), requests, helpers))
        return [MERGE, *(as_data(text, part) for text, part in zip(answers, task.parts, strict=True))]

    def _check(self, task: Prompt, text: str, job: str) -> Check:
        judged = paragraphs(f"The task:\n{task.prompt}", f"The answer:\n{text}")
        try:
            model = self.model(self._step.model, job)
            said = cast(dict[str, str], self.asker.about(model, judged, f"{JUDGE}\n{task.criteria}", VERDICT))
        except (StepError, Unavailable) as error:
            return Check("no_verdict", fault_of(error).message)
        return Check("passed" if said["verdict"] == "pass" else "failed", said.get("reason", ""))
