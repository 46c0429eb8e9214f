"""Lists the starter goals. Each builds and passes with no model and no network."""

from contract.api import Starter
from contract.workflow.examples import Example

STARTERS = [
    Starter(
        title="Sales by region",
        goal="Drop the refunded orders, total the amount per region, highest first",
        examples=[
            Example(
                inputs={
                    "orders": "Order,Region,Amount,Status\n1001,East,240,paid\n1002,West,410.5,paid\n"
                    "1003,East,95,refunded\n1004,Central,130,paid\n1005,East,60,paid"
                },
                expect={
                    "totals": [
                        {"region": "West", "total": 410.5},
                        {"region": "East", "total": 300},
                        {"region": "Central", "total": 130},
                    ]
                },
            )
        ],
    ),
    Starter(
        title="Clean a mailing list",
        goal="Skip rows with no email, lowercase the emails, remove duplicates by email, and sort by name",
        examples=[
            Example(
                inputs={
                    "contacts": "Name,Email\nNoor,Noor@example.com\nIvo,\nAlma,alma@example.org\nN.,noor@example.com"
                },
                expect={"clean": "Name,Email\nAlma,alma@example.org\nNoor,noor@example.com"},
            )
        ],
    ),
    Starter(
        title="Route an expense",
        goal='If the amount is over 2000 then "finance", if it is over 200 then "team lead", otherwise "approved"',
        examples=[
            Example(inputs={"amount": 45}, expect={"route": "approved"}),
            Example(inputs={"amount": 640}, expect={"route": "team lead"}),
            Example(inputs={"amount": 5200}, expect={"route": "finance"}),
        ],
    ),
    Starter(
        title="Collect links",
        goal="Extract the links from the notes, remove repeats, and count them",
        examples=[
            Example(
                inputs={
                    "notes": "Read https://example.com/a, then https://example.org/b. Again: https://example.com/a"
                },
                expect={"links": ["https://example.com/a", "https://example.org/b"], "count": 2},
            )
        ],
    ),
    Starter(
        title="Price an invoice",
        goal="Add a column cost = hours times rate, then give me the total cost",
        examples=[
            Example(
                inputs={"work": "Task,Hours,Rate\nDesign,6,70\nReview,1.5,90"},
                expect={
                    "lines": [
                        {"Task": "Design", "Hours": 6, "Rate": 70, "cost": 420},
                        {"Task": "Review", "Hours": 1.5, "Rate": 90, "cost": 135},
                    ],
                    "total": 555,
                },
            )
        ],
    ),
]
