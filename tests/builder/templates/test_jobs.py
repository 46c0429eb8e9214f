"""Five jobs from goal to published, and then a real run. Only the model is scripted: it plans the gallery's steps."""

import io

from openpyxl import load_workbook

from builder.templates import gallery
from contract.files import file_bytes, file_value
from contract.shape import jsonable
from tests.support.documents import pdf
from tests.support.planning import plan_of, with_model
from tests.support.systems import MailServer, connect, shop
from tests.support.web_service import WebService


def publish(chat, name, example, answer, more="", steps=None):
    """`answer` is what the model says to the workflow's steps. Gives a function that runs the live version."""
    template = gallery()[name]
    plan = plan_of({"inputs": jsonable(template.inputs), "steps": steps or jsonable(template.steps)})
    model = with_model(chat.app, {"summary": template.title, "requirements": [template.goal]}, plan, then=answer)
    chat.plan(template.goal + more, example)
    if "confirm_resources" in chat.offers:
        chat.act("confirm_resources")
    chat.act("approve_plan").act("publish_workflow")
    assert (chat.card("publish").verdict, chat.card("summary").needs) == ("passed", [])

    def run(**inputs):
        ran = chat.app.workflows.run_published(chat.view.workflow_id, inputs, wait=True)
        assert (ran.status, ran.fault) == ("succeeded", None)
        return ran.outputs

    return run, model


def last_line_about(request, word):
    return [line for line in request.messages[-1].text.splitlines() if word in line][-1]


def test_handbook_questions_are_answered_with_citations(app, chat):
    pages = ("Leave\nHoliday is 28 days a year.", "Expenses\nReceipts are due within 14 days.")
    app.knowledge.add("staff", "staff.pdf", pdf(*pages, bookmarks=[("Leave", 1), ("Expenses", 2)]))
    example = {"inputs": {"question": "How much holiday?"}, "expect": {"answer": {"$contains": "28 days"}}}
    run, model = publish(chat, "handbook-answers", example, lambda asked: last_line_about(asked, " days") + " [1]")

    assert "- knowledge staff: It holds staff.pdf." in model.requests[1].text
    assert run(question="When are receipts due?") == {
        "answer": "Receipts are due within 14 days. [1]",
        "sources": ["[1] staff.pdf, Expenses, page 2"],
    }


def test_an_invoice_pdf_becomes_fields(chat):
    def invoice(number, total):
        return file_value("invoice.pdf", pdf(f"Acme Paper\nNumber {number}", f"Total {total}\nDue 2031-06-30"))

    def read(asked):
        number, total, due = (last_line_about(asked, word).split()[-1] for word in ("Number", "Total", "Due"))
        return {"supplier": last_line_about(asked, "Paper"), "number": number, "total": float(total), "due": due}

    example = {"inputs": {"invoice": invoice("0042", 240.5)}, "expect": {"number": "0042", "total": 240.5}}
    run, _ = publish(chat, "invoice-pdf", example, read)
    wanted = {"supplier": "Acme Paper", "number": "0077", "total": 19.9, "due": "2031-06-30"}
    assert run(invoice=invoice("0077", 19.9)) == wanted


def test_an_rss_digest_is_mailed_by_the_run_and_not_by_the_test(app, chat):
    item = "<item><title>Bridge reopens</title><link>https://a.test/bridge</link></item>"
    feed = {"text": f'<rss version="2.0"><channel><title>Town</title>{item}</channel></rss>'}
    with WebService({"GET /rss": feed}) as site, MailServer() as post:
        connect(app, "office", **post.settings)
        inputs = {"feed": f"{site.url}/rss", "to": "ann@a.test"}
        run, model = publish(chat, "feed-digest", {"inputs": inputs, "expect": {"items": 1}}, "It is open again.")
        assert post.mails == []

        assert run(**inputs) == {"items": 1}
        (mail,) = post.mails
    assert "Bridge reopens" in model.requests[-1].text
    assert (mail["To"], mail["Subject"]) == ("ann@a.test", "Your digest")
    lines = [line for line in mail.get_content().splitlines() if line]
    assert lines == ["It is open again.", "Bridge reopens: https://a.test/bridge"]


def test_a_sql_report_comes_as_a_sheet(app, chat, tmp_path):
    connect(app, "sales", kind="sql", url=shop(tmp_path / "shop.db"))
    run, model = publish(chat, "sql-report", {"inputs": {"least": 20}, "expect": {"customers": 1}}, None)

    assert "orders(id" in model.requests[1].text
    report = run(least=1)["report"]
    rows = list(load_workbook(io.BytesIO(file_bytes(report))).active.values)
    assert (report["name"], rows) == ("totals.xlsx", [("customer", "total"), ("O'Neil", 30), ("Ann", 15.5)])


def test_ticket_triage_posts_only_outages_to_the_webhook(chat):
    def think(asked):
        is_down = "down" in asked.messages[-1].text
        if asked.json:
            return {"label": "outage" if is_down else "billing"}
        return "The site is down." if is_down else "A double charge."

    with WebService({"POST /alerts": {"json": {}}}) as hook:
        url, steps = f"{hook.url}/alerts", jsonable(gallery()["ticket-triage"].steps)
        steps = [step | {"url": url} if step["kind"] == "http" else step for step in steps]
        call = {"method": "POST", "path": "/alerts", "json": {"text": "The site is down."}}
        example = {"inputs": {"ticket": "All is down!"}, "calls": [call], "expect": {"team": "outage"}}
        run, _ = publish(chat, "ticket-triage", example, think, f", at {url}", steps)

        assert (run(ticket="You charged me twice.")["team"], hook.writes) == ("billing", [])
        assert (run(ticket="Checkout is down")["team"], hook.writes) == ("outage", [call])
