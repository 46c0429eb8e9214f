"""CPython is the oracle: each piece of code gives the same in the sandbox."""

import warnings
from datetime import UTC, datetime
from pathlib import Path
from textwrap import dedent, indent

import pytest

from builder.engine.faults import StepError
from builder.engine.sandbox import DESCRIPTION, code_obstacle, library
from contract import limits

NOW = datetime(2026, 1, 1, tzinfo=UTC)

PIECES = r"""
    import re
    return [re.sub(r'(a)(x)?', r'\1x\2\n\g<1>0\\\-$1', 'bab'), re.sub(r'\d+', lambda m: str(int(m[0]) * 2), 'é1 22', 1)]

    import re as regex
    return regex.findall(r'[$]\d$', '$1\n'), regex.findall('a$', 'a\na', regex.M), regex.subn('$', '!', 'a\n')

    from re import compile, VERBOSE, I, split
    word = compile(r'(?P<w> [a-z]+ )  # letters', VERBOSE | I)
    return word.sub(r'<\g<w>>', 'Ab 1'), next(word.finditer('1a')).span(), split(word, '1a2'), word.pattern

    import re
    return re.sub('^```(json)?|```$', '', '```json{}```\n'), re.match(r'^\w+$', 'ab\n')[0], re.sub('a', '$0', 'a')

    import json
    try:
        json.loads('{\n a')
    except json.JSONDecodeError as e:
        return e.msg, e.lineno, e.colno, e.pos, json.loads('"a\nb"', strict=False)

    import json
    try:
        json.loads('[', strict=False)
    except json.JSONDecodeError as first:
        try:
            raise json.JSONDecodeError('No list', 'a\nbc', 3)
        except ValueError as second:
            return str(first), str(second)

    import urllib.parse
    url = urllib.parse.urlparse('https://me:pw@Example.com:8/a;p?q=%C3%A9&q=2#f')
    changed = urllib.parse.urlunparse(url._replace(query=''))
    return url.hostname, url.port, url.username, url.path, url[1], list(url), changed, urllib.parse.parse_qs(url.query)

    from urllib import parse
    from urllib.parse import quote, urlencode as form
    return quote('é /', safe=''), form({'a': [1, 2]}, doseq=True), parse.urlsplit('//[::1]:80/x').port

    import uuid
    one = uuid.uuid4()
    return f'{uuid.uuid5(uuid.NAMESPACE_DNS, "é")}', str(one)[14], len(one.hex), one == uuid.uuid4()

    import hmac, hashlib, base64
    signed = hmac.new('k'.encode('utf-8') * 99, b'm', digestmod=hashlib.sha256)
    return base64.b64encode(signed.digest()).decode(), hmac.digest(b'k', b'', 'sha1'), hmac.compare_digest('a', 'b')

    import csv, io
    out = io.StringIO()
    writer = csv.DictWriter(out, fieldnames=['a', 'b'])
    writer.writeheader()
    writer.writerow({'a': 'é,\n', 'b': 1})
    out.seek(0)
    return list(csv.DictReader(out)), out.getvalue(), list(csv.reader(io.StringIO('1,2\n3')))

    from io import BytesIO
    with BytesIO(b'ab\ncd') as data:
        data.write(b'X')
        return data.readline(), data.tell(), data.readlines(), data.getvalue()

    import html, textwrap, string, calendar, struct
    return (html.unescape('&lt;&#x4e2d;'), html.escape('<"'), textwrap.wrap('aa bb cc', width=5), string.printable,
            calendar.monthrange(2024, 2)[1], calendar.month_abbr[3], calendar.day_name[0], struct.pack('>H', 258))

    import ast
    try:
        ast.literal_eval('[1,')
    except SyntaxError:
        return ast.literal_eval("{'a': (1, None), 2: {3}}")

    import xml.etree.ElementTree as ET
    root = ET.fromstring('<r xmlns:n="u"><a k="1">x<b>y</b>z</a><a><n:c>w</n:c></a></r>')
    return ([a.get('k') for a in root], root.findtext("a[@k='1']/b"), root.find('.//n:c', {'n': 'u'}).text,
            root.find('b'), list(root.itertext()), len(root.findall('./*')), [e.tag for e in root.iter()], len(root))

    from datetime import datetime, date, UTC
    return (datetime.utcfromtimestamp(86400).isoformat(), tuple(date(2021, 1, 3).isocalendar()),
            datetime.today().tzinfo, date(2024, 3, 1).timetuple().tm_yday, datetime.utcnow().tzinfo, str(UTC))

    from collections import OrderedDict, Counter
    from operator import itemgetter
    return list(OrderedDict.fromkeys('abca')), sorted(Counter('abb').items(), key=itemgetter(1, 0))

    scores = {'a': 1, 'B': 2}
    return max(scores, key=scores.get), sorted(scores, key=str.lower), list(map('<{}>'.format, map(str.strip, [' a'])))

    evens = (n for n in range(9) if n % 2 == 0)
    return next(n for n in [1, 2] if n > 1), next((n for n in []), None), next(evens), list(evens), list(evens)

    import itertools, math
    rows = [{'a': 1}, {}]
    return (any(row['a'] for row in rows), all(not row['a'] for row in rows), all(a for a, _ in [(1, 0)] if a),
            next(n for n in itertools.count() if n > 2), any(n for n in []), eval('math.sqrt(4)'))

    import json
    return json.JSONDecoder().raw_decode('é {"a": "é"}  and more', 2), json.JSONDecoder().raw_decode('[1] ')

    from datetime import datetime, timedelta, timezone
    return str(datetime.fromtimestamp(1500.25, tz=timezone(timedelta(hours=5.5)))), str(timedelta(1.5, minutes=0.25))

    try:
        assert 1 == 2, 'Not equal'
    except AssertionError as e:
        return str(e)

    row, items, spare = {'a': 1, 'b': 2}, [1, 2, 3, 4], 0
    del row['a'], items[0], spare
    del items[1:]
    return row, items

    try:
        raise ValueError({'a': 1})
    except (IOError, ValueError) as e:
        return str(e), e.__class__.__name__, hasattr('a', 'strip'), hasattr([], 'get'), callable(len), callable(1)

    return 'a,b!'.translate(str.maketrans('a', 'x', '!')), '{a}'.format_map({'a': 1}), int.from_bytes(b'ab', 'little')

    try:
        b'\xff'.decode('gbk')
    except UnicodeDecodeError:
        return '中'.encode('gbk'), '\\u4e2d'.encode().decode('unicode_escape'), 'é'.encode(encoding='latin-1')

    import logging, os, sys, socket
    logging.basicConfig(level=logging.INFO)
    logging.getLogger(__name__).debug('%s', 1)
    return os.path.splitext('a/b.txt'), sys.maxsize > 1

    import string, html
    def shout(string, html):
        return string.upper() + html.title()
    return shout('a', 'b'), string.digits

    try:
        import no_such_module
    except ImportError:
        return 'without it'
"""


def as_main(body):
    return "def main():\n" + indent(dedent(body).strip("\n"), "    ")


@pytest.mark.parametrize("code", [as_main(piece) for piece in PIECES.split("\n\n")], ids=lambda code: code[16:60])
def test_code_gives_what_cpython_gives(sandbox, code):
    names = {"__name__": "piece"}
    exec(code.replace("logging.basicConfig", "dict"), names)  # the tests' own logging stays as it is
    with warnings.catch_warnings(action="ignore"):
        expected = names["main"]()
    assert code_obstacle(code) is None
    assert sandbox.call_main(code + "\nown = main\nmain = lambda: repr(own())", {}, NOW) == repr(expected)


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("import pandas as pd\npd.read_csv", "no module pandas (line 2)"),
        ("from bs4 import BeautifulSoup\nBeautifulSoup()", "no module bs4"),
        ("import urllib.request\nurllib.request.urlopen", "no module urllib.request"),
        ("import os\nos.listdir('.')", "no os.listdir (line 3)"),
        ("from json import JSONEncoder\nJSONEncoder()", "no json.JSONEncoder"),
        ("open('notes.txt')", "no `open()`"),
        ("yield 1", "no `yield`"),
        ("class Refused(Exception): pass", "no classes that extend Exception"),
        ("class A:\n  @property\n  def b(self): pass", "no decorators on methods"),
        ("class A:\n  def __len__(self): return 1\nlen(A())", "no `__len__`"),
        ("return (", "not valid Python"),
    ],
)
def test_what_cannot_run_is_told_from_reading_it(sandbox, body, said):
    assert said in code_obstacle(as_main(body))
    with pytest.raises(StepError):
        sandbox.call_main(as_main(body), {}, NOW)


def test_every_name_that_the_library_offers_is_there_and_none_that_it_denies(sandbox):
    for module in library.MODULES:
        names = [*library.members(module), *library.LENT.get(module, ())]
        reads = ", ".join(f"{module}.{name}" for name in names)
        sandbox.call_main(as_main(f"import {module}\n[{reads or module}]"), {}, NOW)
        for name in library.NATIVE.get(module, ()):
            with pytest.raises(StepError, match="AttributeError"):
                sandbox.call_main(as_main(f"import {module}\n{module}.{name}"), {}, NOW)


def test_the_manual_says_what_models_are_told():
    manual = Path(__file__).parents[4] / "docs" / "steps.md"
    assert DESCRIPTION in " ".join(manual.read_text(encoding="utf-8").split())


def test_a_mistake_keeps_its_line_in_rewritten_code(sandbox):
    code = "import re\n\n# a comment\ndef main():\n    x = [\n        1]\n    del x[0]\n    return re.sub('a', '', x)"
    with pytest.raises(StepError, match=r"^Line 8: TypeError"):
        sandbox.call_main(code, {}, NOW)


def test_lent_functions_are_bounded_too(sandbox, monkeypatch):
    def fault(body):
        with pytest.raises(StepError) as caught:
            sandbox.call_main(as_main(f"import struct, textwrap\n{body}"), {}, NOW)
        return caught.value.fault

    assert fault("struct.pack('9000000000x')").code == "limit"
    assert "only plain values" in fault("import datetime\ntextwrap.dedent(datetime.date.today())").message
    assert "AttributeError" in fault("_lent('textwrap', 're')(textwrap.dedent(''))").message
    monkeypatch.setattr(limits, "CODE_SECONDS", 0.1)
    assert fault("textwrap.wrap('x' * 3_000_000, 1)").code == "timeout"
    assert fault("while True: textwrap.dedent('')").code == "timeout"
