import pytest

from builder.templates import gallery
from contract.workflow.examples import Example

KNOWN = "Order 1042 has not come"
OTHER_NUMBERS = [
    *("due 28 December 2026", "December 28, 2026", "2026-12-28", "28/12/2026", "in 2026", "2026", "No, 28 Dec 2026"),
    *(
        "Call me on 07700 900123",
        "+44 7700 900123",
        "555-0199",
        "(415) 555 0199",
        "4155550199",
        "my phone # is 5550199",
    ),
    *("I paid $1299", "1299 euros", "It cost 1299.00", "Sorry, it was £1500", "order total 1299", "1500"),
    *("I live at 1600 Elm Road", "zip 90210", "invoice #7781", "apartment #1204", "I want to order 2000 screws"),
    *("It is not order 1043", "I ordered on 12.12.2026", "order 1042, placed in 2026", "No, December 28, 2026"),
]
NAMED = [
    *("#1042", "1042", "order no. 1042", "Order number: 1042", "my order number is 1042.", "ORDER#1042", "It's 1042"),
    *("On 28 December 2026 I made order 1042", "I paid 1299 for order 1042, call 555-0199", "Parcel 1042 is late"),
    *("1042 has not come", "Order 1042 28 December 2026", "Order 1041, sorry, I meant 1042", "Where is 1042?"),
]
CORRECTIONS = [
    *(
        "Sorry, I meant 1043",
        "Actually it\u2019s 1043",
        "not 1042, 1043",
        "1043, not 1042",
        "order 1043, not order 1042",
    ),
    *(
        "No, 1043",
        "Oops, typo. The number is 1043.",
        "#1043",
        "It isn't 1042 but 1043",
        "Sorry, wrong number, it is 1043",
    ),
]


def order_after(app, *messages, reply="I am sorry."):
    *earlier, last = ({"inputs": {"message": message}, "replies": {"write": reply}} for message in messages)
    result = app.engine.tester.rehearse(gallery()["support-chat"], Example(earlier=earlier, **last))
    assert result.fault is None
    return result.actual["answer"].removesuffix(reply).strip("*: ").removeprefix("Order ")


def test_only_an_order_number_is_remembered(app):
    assert [text for text in OTHER_NUMBERS if order_after(app, KNOWN, text) != "1042"] == []
    assert [text for text in OTHER_NUMBERS[:4] + OTHER_NUMBERS[7:16] if order_after(app, text)] == []
    assert [text for text in NAMED if order_after(app, text) != "1042"] == []
    assert [text for text in CORRECTIONS if order_after(app, KNOWN, text) != "1043"] == []


@pytest.mark.parametrize(
    ("messages", "reply", "order"),
    [
        ([KNOWN, "1043"], "Can you check the order number?", "1043"),
        (["It is late", "90210"], "What is your zip code?", ""),
        ([KNOWN, "I paid 1500", "Sorry, 1600"], "I see.", "1042"),
        ([KNOWN, "due in 2026", "Sorry, I meant 2027"], "I see.", "1042"),
    ],
)
def test_a_number_alone_is_read_by_what_came_before(app, messages, reply, order):
    assert order_after(app, *messages, reply=reply) == order
