import pytest
from freezegun import freeze_time

from builder.engine.errors import StepError
from builder.engine.language.expressions import evaluate
from builder.engine.steps import parse
from contract.workflow.data_steps import ParseStep

AT = "'2026-03-09T14:05:07.250+02:00'"


@pytest.fixture(autouse=True, scope="module")
def today():
    with freeze_time("2027-01-02"):
        yield


@pytest.mark.parametrize(
    ("expression", "expected"),
    {
        "'2026-01-01T00:00:00+02:00' | format_date('%s')": "1767218400",
        "'2026-01-01T00:00:00+02:00' | unix_time": 1767218400,
        "'2026-01-01T00:00:00.123Z' | unix_time('ms')": 1767225600123,
        "1767268800 | format_date('%Y-%m-%d')": "2026-01-01",
        "1767268800123 | parse_date": "2026-01-01T12:00:00.123000+00:00",
        "'1767268800.5' | time_zone('Asia/Tokyo')": "2026-01-01T21:00:00.500000+09:00",
        "'1767268800' | parse_date('%s')": "2026-01-01T12:00:00+00:00",
        "[0, -86400] | map('from_unix_time') | map('format_date')": ["1970-01-01", "1969-12-31"],
        "86400000 | from_unix_time('ms')": "1970-01-02T00:00:00+00:00",
        f"{AT} | format_date('DD/MM/YYYY')": "09/03/2026",
        f"{AT} | format_date('dd/mm/yy hh:mm')": "09/03/26 14:05",
        f"{AT} | format_date('YYYY-MM-DD HH:MM:SS')": "2026-03-09 14:05:07",
        f"{AT} | format_date('YYYYMMDDHHmmss')": "20260309140507",
        f"{AT} | format_date('dddd, MMMM D, YYYY [at] h:mm A')": "Monday, March 9, 2026 at 2:05 PM",
        f"{AT} | format_date('YYYY-MM-DDTHH:mm:ss.SSSZ')": "2026-03-09T14:05:07.250+02:00",
        f"{AT} | format_date('%F %T%:z, %e %-I%P 100%%')": "2026-03-09 14:05:07+02:00,  9 2pm 100%",
        f"{AT} | format_date('%Y-%m-%dT%H:%M:%SZ')": "2026-03-09T12:05:07Z",
        "'Mon Mar 09 14:05:00 +0100 2026' | parse_date": "2026-03-09T14:05:00+01:00",
        "'09/Mar/2026:14:05:00 +0000' | parse_date": "2026-03-09T14:05:00+00:00",
        "'9:30' | format_date('h:mm A')": "9:30 AM",
        "'01/02/2026' | parse_date('DD/MM/YYYY')": "2026-02-01",
        "'1/2/26 3:04 PM' | parse_date('M/D/YY h:mm A')": "2026-01-02T15:04:00",
        "'2026-03-09T12:05:07Z' | parse_date('%Y-%m-%dT%H:%M:%SZ')": "2026-03-09T12:05:07+00:00",
        "'Mon Mar 9 12:05:07 UTC 2026' | parse_date('%a %b %d %T %Z %Y')": "2026-03-09T12:05:07+00:00",
        "'2026-07-01 09:00 Europe/Berlin' | parse_date": "2026-07-01T09:00:00+02:00",
        "'Mon Mar 09 2026 12:05:07 GMT+0100 (Central European Time)' | parse_date": "2026-03-09T12:05:07+01:00",
        "['25/12/55', '25/12/29', '25-Dec-99'] | map('parse_date')": ["1955-12-25", "2029-12-25", "1999-12-25"],
        "'25/12/55' | parse_date('%d/%m/%y')": "1955-12-25",
        "'25/12/40' | parse_date('%d/%m/%y', century=2000)": "2040-12-25",
        "'2026-03-10T01:00+09:00' | days_between('2026-03-09T16:00Z')": 0,
    }.items(),
)
def test_dates_are_read_and_written(expression, expected):
    assert evaluate(f"{{{{ {expression} }}}}", {}) == expected


@pytest.mark.parametrize(
    ("expression", "words"),
    {
        "'13/01/2026 10:00-11:00' | parse_date": "Expected a date",
        "20260301 | format_date": "parse_date('%Y%m%d')",
        "2026030109 | format_date": "from_unix_time",
        "'2026-01-01T09:00' | unix_time": "names no time zone",
        "'2026-01-01' | format_date('%s')": "which %s needs",
        "'2026-01-01T09:00' | format_date('%H:%M %Z')": "names no time zone",
        "'2026-01-01T09:00' | time_zone('Asia/Tokyo')": "assume=",
        "'2026-01-01T09:00' | hours_between('2026-01-01T12:00Z')": "names no time zone",
        "'2026-01-01T09:00:00 CST' | parse_date": "zone CST",
        "'1 Jan 2026 09:00 IST' | parse_date('%d %b %Y %H:%M %Z')": "zone IST",
        "'2026-01-01T09:00Z' | time_zone('UTC', assume='Berlin')": "a time zone such as",
        f"{AT} | format_date('%Q')": "unknown code %Q",
        f"{AT} | format_date('%d %')": "unknown code %",
        f"{AT} | format_date('Y-m-d')": "unknown letters Y",
        f"{AT} | format_date('long')": "%Y-%m-%d",
        f"{AT} | format_date('2006-01-02')": "no part of a date",
        f"{AT} | format_date('%d/MM/YYYY')": "mixes",
        "'2026' | parse_date('%Q')": "unknown code %Q",
        "'25/12/40' | parse_date": "1940 or 2040",
        "'25/12/40' | parse_date('DD/MM/YY')": "century=",
    }.items(),
)
def test_what_is_in_doubt_is_refused(expression, words):
    with pytest.raises(StepError) as caught:
        evaluate(f"{{{{ {expression} }}}}", {})
    assert words in caught.value.fault.message


def test_nobody_in_a_table_is_born_in_the_future():
    step = ParseStep(id="p", text="{{ text }}", columns={"dob": "date"})
    with pytest.raises(StepError, match="1940 or 2040"):
        parse.run(step, {"text": "name,dob\nAnn,25/12/40\n"})
    rows = parse.run(step, {"text": "name,dob\nAnn,25/12/55\nBob,14/03/62\n"})["data"]
    assert [row["dob"] for row in rows] == ["1955-12-25", "1962-03-14"]
