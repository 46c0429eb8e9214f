"""Generates the answer of an llm or agent step: compacts the history, runs sub-agents, then drafts and self-checks."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Literal, NamedTuple, cast

from builder.engine.errors import StepError
from builder.engine.prompting.prompt import ONLY_DATA, Prompt, as_data, paragraphs, question
from builder.engine.prompting.queries import ModelCaller, fault_of
from builder.engine.result import Result
from builder.llm.interface import ModelMessage, ModelRequest, user
from builder.llm.loop import converse
from builder.llm.model import Model
from builder.llm.structured import ask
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
    messages: Sequence[ModelMessage]  # the conversation including this text, from which a redo continues


class CheckResult(NamedTuple):
    outcome: Literal["passed", "failed", "no_verdict"]
    note: str


class AnswerGenerator(ABC):
    def __init__(self, step: WritingStep, task: Prompt, caller: ModelCaller) -> None:
        self.caller = caller
        self._step, self._task = step, task

    @abstractmethod
    def draft(self, model: Model, request: ModelRequest) -> Completion: ...

    def model(self, name: str, label: str) -> Model:
        """Returns the model for one purpose. Each purpose has its own label and its own model object."""
        return self.caller.model(name)

    def part(self, model: Model, request: ModelRequest, label: str) -> str:
        """Returns a sub-agent's answer. It runs in its own thread."""
        return converse(model, request, monitor=self.caller.monitor, max_turns=1).text

    def generate(self) -> Result:
        step = self._step
        model = self.model(step.model, "turn")
        sub_agents = {f"part{n}": one.model or step.model for n, one in enumerate(step.sub_agents, 1)}
        models = {label: self.model(name, label) for label, name in sub_agents.items()}
        task = self._compact_history() if step.compact_history and self._task.history else self._task
        request = task.request(*self._ask_sub_agents(task, models))
        redos = step.self_check.redos if step.self_check else 0
        for redo in range(redos + 1):
            draft = self.draft(model, request)
            if not draft.text.strip():
                raise StepError("bad_reply", f"The model {model.label} gave an empty answer.")
            if task.criteria is None:
                return Result(task.outputs(draft.text))
            check = self._self_check(task, draft.text, f"check{redo + 1}")
            if check.outcome != "failed":
                return Result(task.outputs(draft.text, *check))
            feedback = paragraphs("That answer does not meet the criteria:", task.criteria, check.note, "Answer again.")
            request = replace(request, messages=[*draft.messages, user(feedback)])
        message = f"The answer failed its self-check after {count(redos, 'redo')}. {check.note}".strip()
        return Result(task.outputs(draft.text, *check), fault=Fault(code="bad_reply", message=message))

    def _compact_history(self) -> Prompt:
        task = self._task
        said = paragraphs(*(f"{message.role}: {message.text}" for message in task.history))
        request = ModelRequest(system=paragraphs(COMPACT, ONLY_DATA), messages=[user(as_data(said))])
        model = self.model(self._step.model, "history")
        summary = converse(model, request, monitor=self.caller.monitor, max_turns=1).text
        if not summary.strip():
            raise StepError("bad_reply", f"The model {model.label} gave an empty summary of the history.")
        return replace(task, history=[], prompt=paragraphs(as_data(summary, "The conversation so far"), task.prompt))

    def _ask_sub_agents(self, task: Prompt, sub_agents: dict[str, Model]) -> list[str]:
        if not sub_agents:
            return []
        requests = [task.request(f"Do only this part of it: {part}") for part in task.parts]
        with ThreadPoolExecutor(len(sub_agents), thread_name_prefix="sub-agent") as pool:
            answers = list(pool.map(self.part, sub_agents.values(), requests, sub_agents))
        return [MERGE, *(as_data(text, part) for text, part in zip(answers, task.parts, strict=True))]

    def _self_check(self, task: Prompt, text: str, label: str) -> CheckResult:
        judged = paragraphs(f"The task:\n{task.prompt}", f"The answer:\n{text}")
        try:
            model = self.model(self._step.model, label)
            request = question(f"{JUDGE}\n{task.criteria}", judged, task.pictures)
            said = cast(dict[str, str], ask(model, request, VERDICT, monitor=self.caller.monitor))
        except (StepError, Unavailable) as error:
            return CheckResult("no_verdict", fault_of(error).message)
        return CheckResult("passed" if said["verdict"] == "pass" else "failed", said.get("reason", ""))
