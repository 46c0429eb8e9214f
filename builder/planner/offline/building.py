"""From a brief to a plan, or to the questions that stand in its way."""

import re
from dataclasses import dataclass, field

from builder.planner.offline import asking
from builder.planner.offline.chatbots import chatbot
from builder.planner.offline.delegating import delegated
from builder.planner.offline.outputs import finished, loose_ends
from builder.planner.offline.pacing import Pacer
from builder.planner.offline.search import search
from builder.planner.offline.sketch import Sketch
from builder.planner.offline.words import FILLERS, listed, sentence
from builder.planner.offline.world import TooHard, World
from builder.planner.samples import other_ways
from contract.planning import Brief, Coverage, Plan, Question
from contract.shape import brief as brief_form
from contract.shape import digest
from contract.workflow.control_steps import OutputStep
from contract.workflow.data_steps import ParseStep
from contract.workflow.model import Workflow, name_from
from contract.workflow.model_steps import ModelStep
from contract.workflow.steps import ForEachStep, walk

MOST_READINGS = 40
MOST_CHOICES = 6
LONGEST_TITLE = 60


@dataclass
class Outcome:
    plan: Plan | None = None
    questions: list[Question] = field(default_factory=list)
    understood: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    trace: list[str] = field(default_factory=list)
    guess: Workflow | None = None
    """The best reading so far, for the example form."""


@Pacer().turn()
def build(brief: Brief, world: World) -> Outcome:
    if plan := chatbot(brief):
        understood = [claim.requirement for claim in plan.coverage]
        return Outcome(plan, understood=understood, trace=["The goal asks for a chatbot."], guess=plan.workflow)
    try:
        return _build(brief, world)
    except (TooHard, RecursionError):
        text = "This can be read in too many ways for me to try. Say it as a few short steps, one on each line."
        return Outcome(questions=[Question(id="goal", text=text)], trace=["Gave up: there were too many readings."])


def _build(brief: Brief, world: World) -> Outcome:
    goal, left_out = asking.answered(brief.goal, brief.answers)
    beginnings = world.beginnings()
    found = search(goal, beginnings)
    readings = sorted(found.readings, key=lambda sketch: sketch.strain)[:MOST_READINGS]
    readings = [sketch for sketch in readings if not _asks_a_model(sketch)] or readings
    best = readings[0] if readings else beginnings[0]
    outcome = Outcome(understood=[clause.text for clause in best.clauses], unread=found.unread)
    outcome.trace.append(f"Understood {len(best.clauses)} of {len(best.clauses) + len(found.unread)} clauses.")
    if found.unread and not asking.out_of_reach(goal, found.unread, not world.open):
        sketch = delegated(goal, found.unread, world)
        if sketch and not _objection(sketch):
            plan, trace = _plan(sketch, brief, left_out), ["The job is a model's, so its words are the prompt."]
            return Outcome(plan, understood=[sketch.clauses[0].text], trace=trace, guess=plan.workflow)
    if found.unread:
        outcome.questions = [asking.about(clause, goal, best, beginnings) for clause in dict.fromkeys(found.unread)]
        if world.obstacle:
            outcome.questions = [Question(id="reply", text=f"I could not see the reply: {world.obstacle}")]
        return outcome
    whole = [
        done
        for sketch in readings
        for done in finished(sketch)
        if done.steps and isinstance(done.steps[-1], OutputStep)
    ]
    if not whole:
        outcome.questions = [Question(id="goal", text="What should it work out?", choices=asking.offers(goal, best))]
        return outcome

    tried = [(sketch, _objection(sketch)) for sketch in whole]
    fitting = [sketch for sketch, objection in tried if not objection]
    outcome.guess = _workflow((fitting or whole)[0], brief)
    if world.examples:
        outcome.trace.append(f"Readings tried on the examples: {len(tried)}. Readings that fit: {len(fitting)}.")
    if not fitting and not any(answer.text == asking.BUILD_ANYWAY for answer in brief.answers):
        text = f"I read this as: {_described(whole[0])}. But {tried[0][1]} What is missing, or is the example wrong?"
        outcome.questions = [Question(id=asking.MISMATCH, text=text, choices=[asking.BUILD_ANYWAY])]
        return outcome

    rivals = _rivals(fitting or whole[:1])
    chosen = [rivals[a.text] for a in brief.answers if a.question.id.startswith(asking.READING) and a.text in rivals]
    if len(rivals) > 1 and not chosen:
        text = "This can be read in more than one way. Which do you mean?"
        outcome.questions = [Question(id=asking.READING, text=text, choices=list(rivals)[:MOST_CHOICES])]
        return outcome
    outcome.plan = _plan((chosen or list(rivals.values()))[-1], brief, left_out)
    return outcome


def _asks_a_model(sketch: Sketch) -> bool:
    return any(step.family == "model" for step in walk(sketch.steps))


def _objection(sketch: Sketch) -> str:
    """Why the examples rule this reading out, if they do."""
    world = sketch.world
    workflow = Workflow(inputs=world.inputs(sketch), steps=world.steps(sketch))
    for example in world.examples:
        result = world.rehearse(workflow, example)
        if result.fault:
            differences = " ".join(mismatch.message for mismatch in result.mismatches[:3])
            return f"that does not give what the example expects: {differences or result.fault.message}"
    given = sketch.steps[-1].values if isinstance(sketch.steps[-1], OutputStep) else {}
    if missing := [name for name in world.expected if name not in given]:  # a simulated reply can hide this
        return f"nothing gives: {listed(missing)}."
    loose = loose_ends(sketch)
    return f"the result has no place for: {listed(loose)}." if loose else ""


def _rivals(sketches: list[Sketch]) -> dict[str, Sketch]:
    """The different readings, by their description. Words that can be one clause are not split into several."""
    fewest = min(sketch.strain for sketch in sketches)
    distinct = {_behaviour(sketch): sketch for sketch in reversed(sketches) if sketch.strain == fewest}
    plain = {_described(sketch): sketch for sketch in reversed(distinct.values())}
    if len(plain) == len(distinct):
        return plain
    return {f"{n}. {_described(sketch, in_full=True)}": sketch for n, sketch in enumerate(distinct.values(), 1)}


def _behaviour(sketch: Sketch) -> str:
    """The same for readings that differ only in what their steps are called."""
    text = str([brief_form(step.model_copy(update={"title": ""})) for step in sketch.steps])
    places = {step.id: f"#{place}" for place, step in enumerate(walk(sketch.steps))}
    return digest(re.sub(r"(?<![\w.])\w+", lambda word: places.get(word[0], word[0]), text))


def _described(sketch: Sketch, in_full: bool = False) -> str:
    steps = [step for step in walk(sketch.steps) if not isinstance(step, OutputStep)]
    if in_full:
        settings = [{k: v for k, v in brief_form(s).items() if k not in ("id", "kind", "after")} for s in sketch.steps]
        return "; ".join(" ".join(re.sub(r"[{}\[\]']", "", str(v)).strip() for v in s.values()) for s in settings)
    return "; ".join(step.title[:1].lower() + step.title[1:] for step in steps)


def _workflow(sketch: Sketch, brief: Brief) -> Workflow:
    doing = [s for s in walk(sketch.steps) if not isinstance(s, ParseStep | OutputStep | ForEachStep)]
    main = next(
        (s for s in doing if " per " in s.title or s.title.startswith("Decide") or isinstance(s, ModelStep)),
        next(iter(doing), sketch.steps[0]),
    )
    words = [
        word for word in re.findall(r"[^\W_]+", main.title.lower()) if word not in FILLERS | {"rows", "where", "is"}
    ]
    return Workflow(
        name=name_from(" ".join(words[:5])),
        title=sentence(main.title)[:LONGEST_TITLE],
        goal=brief.goal,
        inputs=sketch.world.inputs(sketch),
        steps=sketch.world.steps(sketch),
        examples=brief.examples,
    )


def _plan(sketch: Sketch, brief: Brief, left_out: list[str]) -> Plan:
    workflow = _workflow(sketch, brief)
    workflow = workflow.model_copy(update={"examples": [*workflow.examples, *other_ways(workflow)]})
    claimed = {id for clause in sketch.clauses for id in clause.steps}
    shaping = [step.id for step in sketch.steps if step.id not in claimed]
    readers = {step.id for step in sketch.steps if isinstance(step, ParseStep)}
    coverage = [
        Coverage(
            requirement=clause.text, steps=[id for id in clause.steps if id not in readers] or [*clause.steps, *shaping]
        )
        for clause in sketch.clauses
    ]
    assumptions = list(sketch.assumptions)
    if sketch.world.open and workflow.inputs:
        columns = sorted({use.name for use in sketch.uses if use.owner in readers})
        inputs = [f"a list of {name}" if spec.type == "list" else name for name, spec in workflow.inputs.items()]
        shape = f"CSV text with the columns {listed(columns)}" if columns else listed(inputs)
        assumptions.insert(0, f"With no example to go by, it takes {shape}.")
    return Plan(workflow=workflow, coverage=coverage, assumptions=assumptions, left_out=left_out)
