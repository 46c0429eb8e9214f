import pytest

from contract.files import file_value
from tests.support.flows import flow, output, step
from tests.support.systems import KEY, MailServer, certificate, connect
from tests.support.thinking import ran, report_on

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")  # aiosmtpd warns of its own use


def mailing(examples=(), **fields):
    fields = {"to": "{{ inputs.to }}", "subject": "{{ inputs.subject }}", "text": "Grüße\n.\nBye", **fields}
    defaults = {"to": "ann@a.test", "subject": "Hi"}
    inputs = {name: {"type": "any", "required": False, "default": value} for name, value in defaults.items()}
    send = step("email", "send", connection="post", **fields)
    return flow(send, output(done=True), inputs=inputs, examples=list(examples))


@pytest.fixture
def server(app):
    with MailServer() as running:
        assert connect(app, "post", **running.settings).state == "ready"
        yield running


def test_a_mail_arrives_whole_and_its_blind_copy_is_unseen(app, server):
    file = file_value("Büro.pdf", b"%PDF-\xff\x00")
    run = ran(app, mailing(bcc="bob@a.test, cy@a.test", attachments=file), to=["Zoë, Ltd <zoe@a.test>"])
    assert (run.fault, server.envelopes[0].rcpt_tos) == (None, ["zoe@a.test", "bob@a.test", "cy@a.test"])
    (mail,) = server.mails
    (attached,) = mail.iter_attachments()
    assert (attached.get_filename(), attached.get_content()) == ("Büro.pdf", b"%PDF-\xff\x00")
    assert mail.get_body().get_content().splitlines() == ["Grüße", ".", "Bye"]
    assert [person.display_name for person in mail["to"].addresses] == ["Zoë, Ltd"]
    assert b"bob@" not in server.envelopes[0].content


@pytest.mark.parametrize("subject", ["Hi\r\nBcc: x@b.test", "=?utf-8?q?Hi=0D=0ABcc:_x@b.test?=", "Ünï " * 80 + "x"])
def test_a_subject_stays_text(app, server, subject):
    ran(app, mailing(), subject=subject)
    assert (server.mails[0]["subject"], server.mails[0]["bcc"]) == (" ".join(subject.split()), None)


@pytest.mark.parametrize("to", ["a@a.test, x@b.test", "a@a.test\r\nBcc: x@b.test", "a@a.test <x@b.test>", "ann", ""])
def test_an_inserted_value_is_one_address_or_nothing_is_sent(app, server, to):
    assert (ran(app, mailing(), to=to).fault.field, server.envelopes) == ("to", [])


@pytest.mark.parametrize(
    ("written", "value", "people"),
    [
        ('"Lee, Ann" <ann@a.test>, bob@a.test', "", [("Lee, Ann", "ann"), ("", "bob")]),
        ('bob@a.test; "Lee; \\"Ann\\"" <ann@a.test>;', "", [("", "bob"), ('Lee; "Ann"', "ann")]),
        ("Müller, Jörg <jo@a.test>, 李, 安 <an@a.test>", "", [("Müller, Jörg", "jo"), ("李, 安", "an")]),
        (['"ann@a.test" <ann@a.test>, bob@a.test', "cy@a.test"], "", [("ann@a.test", "ann"), ("", "bob"), ("", "cy")]),
        ("{{ inputs.to }}, bob@a.test", '"Lee, Ann" <ann@a.test>', [("Lee, Ann", "ann"), ("", "bob")]),
        ("{{ inputs.to }}; bob@a.test", ["ann@a.test", "cy@a.test"], [("", "ann"), ("", "cy"), ("", "bob")]),
        ("{{ inputs.to }}, Ann <ann@a.test>", "Lee", [("Lee, Ann", "ann")]),
        ('"{{ inputs.to }}" <ann@a.test>', 'x" <x@b.test>, "y', [('x" <x@b.test>, "y', "ann")]),
        ("{{ inputs.to }} <ann@a.test>", "Zoë\r\nBcc: x@b.test,", [("Zoë Bcc: x@b.test,", "ann")]),
    ],
)
def test_only_written_separators_part_addresses(app, server, written, value, people):
    assert ran(app, mailing(to=written, cc=written), to=value).fault is None
    assert server.envelopes[0].rcpt_tos == [f"{user}@a.test" for _, user in people]
    for header in ("to", "cc"):
        assert [(one.display_name, one.username) for one in server.mails[0][header].addresses] == people


def test_an_address_is_not_taken_for_part_of_a_name(app, server):
    run = ran(app, mailing(to="{{ inputs.to }}, Ann <ann@a.test>"), to="x@b.test")
    assert ("Give a list" in run.fault.message, server.envelopes) == (True, [])


def test_if_one_recipient_is_refused_nobody_gets_it(app, server):
    run = ran(app, mailing(), to=["ann@a.test", "nobody@a.test"])
    assert (run.status, server.envelopes) == ("failed", [])
    assert "refused nobody@a.test" in run.fault.message


def test_an_unconfirmed_mail_is_held_and_not_sent_again(app, server):
    run = ran(app, mailing(retry={"delay": 0}), to="silent@a.test")
    assert (run.status, len(server.envelopes)) == ("needs_reconciliation", 1)


def test_a_test_records_the_mail_and_sends_it_only_with_consent(app, server):
    told = {"to": ["ann@a.test"], "subject": "Hi", "text": {"$contains": "Bye"}}
    workflow = mailing([{"calls": [{"method": "EMAIL", "json": told}]}])
    report = report_on(app, workflow)
    assert (report.verdict, report.simulated, server.envelopes) == ("passed", ["send"], [])
    assert (report_on(app, workflow, real_writes=True).really_wrote, len(server.envelopes)) == (["send"], 1)


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_the_password_goes_only_to_a_server_whose_certificate_holds(app, tmp_path, monkeypatch, security):
    for tls in (certificate(tmp_path), certificate(tmp_path, monkeypatch, host="other.test")):
        with MailServer(security, tls) as server:
            assert "is not trusted" in connect(app, "post", KEY, **server.settings, user="shop").problem
            assert server.passwords == []
    with MailServer(security, certificate(tmp_path, monkeypatch)) as server:
        assert "refused the user name" in connect(app, "post", "not the key", **server.settings, user="shop").problem
        assert connect(app, "post", KEY, **server.settings, user="shop").state == "ready"
        assert (ran(app, mailing()).status, len(server.mails)) == ("succeeded", 1)


def test_a_server_that_offers_no_starttls_gets_no_password(app, server):
    info = connect(app, "post", KEY, **server.settings | {"security": "starttls"}, user="shop")
    assert ("STARTTLS" in info.problem, server.passwords) == (True, [])
