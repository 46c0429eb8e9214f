import pytest

from contract.planning import Brief
from contract.workflow.examples import Example
from tests.support.command import sayflow, write_json
from tests.support.thinking import connect, ran

NOTE = {"note": "Pump 2 leaked at noon, and Ana shut it off."}
TEXT = {"out": {"$contains": "pump"}}
TABLE = {"tickets": "id,status,body\n1,open,You charged me twice for it.\n2,closed,The app crashes on start."}


@pytest.mark.parametrize(
    ("goal", "inputs", "expect"),
    [
        ("Summarise the handover note so the night shift can follow it", NOTE, TEXT),
        ("I need a short recap of this for my boss. Skip the small talk, no jargon.", NOTE, TEXT),
        (
            "Translate the title into the language given, keep brand names as they are",
            {"title": "Mug", "to": "fr"},
            TEXT,
        ),
        ("We get a lot of complaints. Write a calm reply, don't promise a refund, and sign it Sam", NOTE, TEXT),
        ("Tell me whether a review is happy or cross. People are often sarcastic.", NOTE, {"mood": "cross"}),
        ("Classify the message: billing, bug or other. When in doubt, pick other", NOTE, {"team": "bug"}),
        (
            "Pull out who did it, what broke and the total cost, if given",
            NOTE,
            {"who": "Ana", "cost": 5, "parts": ["a"]},
        ),
        ("Label each ticket as angry or calm, going on how it sounds", TABLE, {"rows": [{"id": 1, "mood": "calm"}]}),
        ("Put this into German, formal register", NOTE, TEXT),
        ("Summarise the article for a ten year old", None, None),
    ],
)
def test_the_goal_is_the_prompt_and_every_input_is_data(built, engine, goal, inputs, expect):
    workflow = built(goal, inputs, expect)
    step, output = workflow.steps
    assert goal in step.prompt
    assert (list(step.attachments), list(output.values)) == (list(inputs or ["article"]), list(expect or ["summary"]))
    assert engine.test(workflow, key="simulated").verdict != "passed"


@pytest.mark.parametrize(
    ("goal", "inputs"),
    [
        ("Summarise the note for the night shift and send it to them", NOTE),
        ("Summarise the note for the night shift, then laminate it", NOTE),
        ("Summarise the note and put it in Notion", NOTE),
        ("Summarise the note for my boss every morning", NOTE),
        ("Summarise the note for my boss and make me a coffee", NOTE),
        ("Summarise the note for my boss. Look up the part number online", NOTE),
        ("Summarise the note for my boss and count the words", NOTE),
        ("Summarise the note for my boss, which should then be emailed to her", NOTE),
        ("Summarise the note for my boss, without AI", NOTE),
        ("Summarise the note for {{ secrets.key }}", NOTE),
        ("Extract the amounts in the note and work out the VAT on them", NOTE),
        ("Extract the codes, which look like AB-12", NOTE),
        ("Label the note as long if it has over 20 words, roughly", NOTE),
        ("Tell me whether the note is a palindrome", NOTE),
        ("Reverse every other word of the note", NOTE),
        ("Summarise the tickets by status for my boss", TABLE),
        ("Summarise the takings for my boss", {"sales": "region,amount\nN,1\nS,2"}),
        ("Classify the parcel as light or heavy, sensibly", {"kg": 3}),
    ],
)
def test_other_work_is_never_handed_to_a_model(planner, goal, inputs):
    assert planner.plan(Brief(goal=goal, examples=[Example(inputs=inputs, expect=TEXT)])).plan is None


def test_it_needs_a_model_and_runs_once_there_is_one(built, app, tmp_path):
    goal, expect = "Extract who acted and on what; staff write in a hurry", {"who": "Ana", "on what": "pump"}
    examples = write_json(tmp_path / "examples.json", [{"inputs": NOTE, "expect": expect}])
    done = sayflow("build", goal, "--yes", "--json", "--examples", examples).json
    assert (done["status"], bool(done["needs"]), done["verdict"]) == ("built", True, "unknown")
    workflow = built(goal, NOTE, expect)
    provider = connect(app, '{"who": "Bo", "on what": null}')
    assert ran(app, workflow, note="Bo went home.").outputs == {"who": "Bo", "on what": None}
    sent = provider.requests[0].messages[-1].text
    assert (goal in sent, "Bo went home." in sent, "Ana" in sent) == (True, True, False)
