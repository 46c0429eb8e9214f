"""CPython is the oracle: each piece of code gives the same in the sandbox."""

import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from textwrap import dedent, indent
from threading import Event

import pytest

from builder.engine.errors import StepError
from builder.engine.sandbox import DESCRIPTION, Sandbox, code_obstacle, library
from builder.progress import STOP
from contract import limits
from contract.errors import Stopped
from tests.support.runs import eventually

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

    seen, kept, once, sizes = set(), [], [], {}
    for tag in (tag for tag in 'aba' if tag not in seen):
        seen.add(tag)
        kept.append(tag)
    once.extend(tag for tag in 'aba' if tag not in once)
    once += (tag for tag in 'cac' if tag not in once)
    sizes.update((tag, len(sizes)) for tag in 'ab')
    return kept, once, sizes

    import itertools
    n = 1
    later, inner = (x * n for x in [1, 2]), (y for x in [[], [1], [2, 0]] for y in x if 1 / y)
    n = 10
    return (sum(later), sum(later), next(inner), next(inner), any((last := x) > 1 for x in [1, 2, 3]), last,
            list(itertools.islice((x * x for x in itertools.count()), 3)), bool(x for x in []))

    sums, pairs, back = [1, 2, 3], zip('ab', [1, 2, 3]), reversed([1, 2])
    for place, value in enumerate(sums):
        if place < 2:
            sums[place + 1] += value
    try:
        for _ in zip('a', 'bc', strict=True):
            pass
    except ValueError:
        return sums, next(pairs), list(pairs), list(pairs), next(back), list(back), dict(zip('a', 'b'))

    import html
    escaped, marks = (html.escape(x) for x in '<>'), ['<', 'a', '&']
    marks.sort(key=html.escape, reverse=True)
    return (''.join(escaped), list(map(html.escape, '<')), marks, max('<a', key=html.escape),
            min([], key=len, default=0), list(filter(lambda x: html.escape(x) != x, 'a<')),
            dict(zip('a', (html.escape(x) for x in '<'))))

    import re
    return (re.sub('x*', '-', 'axb'), re.split('x*', 'axb'), re.findall('|a', 'a'), re.subn(r'\s*$', '!', 'a '),
            [(m.span(), m.group(1, 'n'), m.groups('-'), m.groupdict()) for m in re.finditer('(x*)(?P<n>y)?', 'ax')],
            re.sub(r'\d*', lambda m: f'<{m[0]}>', 'a12b', count=3), re.sub(r'\s*', '', ' a b'))

    import re
    return re.sub(r'[^\w\s]', '', 'm² ❤️ é'), re.match(r'\w+', 'm²').span(), re.findall(r'\w+', 'é a', re.A)

    name = 1
    del name
    try:
        name += 1
    except NameError:
        name = 'again'
    return name

    from collections import OrderedDict
    row = OrderedDict(a=1, b=2, c=3)
    row.move_to_end('a')
    row.move_to_end('c', last=False)
    return list(row), row.popitem(last=False), row.popitem(), row == OrderedDict(b=2), row != dict(b=1), 'b' in row

    import xml.etree.ElementTree as ET
    root = ET.fromstring('<r><a>x</a><b><c/></b></r>')
    leaf = root.find('a')
    return (bool(leaf), not leaf, (leaf or root).tag, (leaf and 1).tag, root and 1, [e.tag for e in root if e],
            all(root), len(list(filter(None, root))), next(root.iter()).tag)

    class Basket:
        def __len__(self):
            return 0
    return len(Basket()), Basket() or 'empty'

    import traceback
    try:
        int('x')
    except ValueError:
        lines = traceback.format_exc().splitlines()
    return lines[0], lines[-1], traceback.format_exc()

    from datetime import date, datetime
    def read(parse, *given):
        try:
            return str(parse(*given))
        except ValueError:
            return None
    texts = '20240102', '2024-01-02T10', '2024-01-02T10:00:00.1234567Z', '2024-01-02 10:00+08', '86400', '1728000000'
    return ([(read(datetime.fromisoformat, text), read(date.fromisoformat, text)) for text in texts],
            read(datetime.strptime, '24-02-03', '%Y-%m-%d'), int('１２'), float('٣.5'))

    from datetime import datetime
    found = []
    for text, form in [(' 2026-03-09', '%Y-%m-%d'), ('202639', '%Y%m%d'), ('1/2/2026', '%-d/%m/%Y'), ('9 MAR', '%d %b'),
                       ('9March2026', '%d %B %Y'), ('2026-02-30', '%Y-%m-%d'), (' 9  May 69', '%d %B %y'),
                       ('2026-03-09t10:00:00.5+01:00', '%Y-%m-%dT%H:%M:%S.%f%z'), ('1:05pm 5%', '%I:%M%p 5%%'),
                       ('Mon Mar  9 14:05:00 2026', '%c'), ('2026 068', '%Y %j'), ('10:00 UTC', '%H:%M %Z'),
                       ('(9|3)', '(%d|%m)'), ('Monday 2026-03-09 ', '%A %Y-%m-%d')]:
        try:
            found.append(datetime.strptime(text, form).isoformat())
        except ValueError:
            found.append(None)
    return found

    found = []
    for given in [(404,), ('404',), ('bad', 3), (), ({'a': 1},)]:
        try:
            raise ValueError(*given)
        except ValueError as error:
            found.append((error.args, str(error)))
    try:
        {}['k']
    except KeyError as error:
        return found, error.args

    found, width = [], 6
    for value in (None, [1], 'a', 5):
        for write in (lambda: f"{value:>{width}}\n", lambda: f"'{value!s:6}'", lambda: format(value, '6'),
                      lambda: '{} {{:6}} {:6}'.format(None, value), lambda: '{0} {a:>6}'.format(None, a=value)):
            try:
                found.append(write())
            except TypeError:
                found.append(None)
    return found

    import datetime, io, urllib.parse
    return (hasattr(datetime.date.today(), 'isoformat'), io.StringIO('a\r\nb\rc', newline=None).read(),
            io.StringIO('a\r\nb\rc', newline='').readlines(), urllib.parse.urlparse('a') == urllib.parse.urlparse('a'))

    try:
        raise ValueError('Not about encodings')
    except (KeyError, UnicodeError):
        return 1
    except ValueError:
        return 2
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
        ("class A:\n  def __format__(self, form): return ''", "no `__format__`"),
        ("return (", "not valid Python"),
    ],
)
def test_what_cannot_run_is_told_from_reading_it(sandbox, body, said):
    assert said in code_obstacle(as_main(body))
    with pytest.raises(StepError):
        sandbox.call_main(as_main(body), {}, NOW)


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("from collections import OrderedDict as O\nO(a=1, b=2) == O(b=2, a=1)", "OrderedDict"),
        ("from collections import OrderedDict as O\nO(a=1, b=2) in [O(b=2, a=1)]", "OrderedDict"),
        ("from collections import OrderedDict as O\nisinstance({}, O)", "OrderedDict"),
        ("try:\n {}[5]\nexcept KeyError as e:\n e.args", "missing key"),
        ("from datetime import date\nf'{date.today():>12}'", "only with % codes"),
        ("import re\nre.match('(a)', 'a').lastindex", "lastindex"),
        ("import html\n'a' in (html.escape(x) for x in 'a')", "html.escape"),
    ],
)
def test_what_would_differ_fails_by_name_even_in_code_that_catches_everything(sandbox, body, said):
    with pytest.raises(StepError, match=said):
        sandbox.call_main(as_main(f"try:\n{indent(body, ' ')}\nexcept Exception:\n pass"), {}, NOW)


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return ['x' * 10**6] * 5000", "result is over the limit"),
        ("return [{'k' * 10**6: 1}] * 5000", "result is over the limit"),
        ("return [[{}] * 3000] * 3000", "result is over the limit"),
        ("return 10**100_000", "cannot be kept as JSON"),
        ("a = []\na.append(a)\nreturn a", "holds itself"),
        ("raise ValueError('x' * 10**6)", "ValueError: x{1000}$"),
    ],
)
def test_what_is_small_inside_and_huge_outside_is_refused(sandbox, body, said):
    with pytest.raises(StepError, match=said):
        sandbox.call_main(as_main(body), {}, NOW)


def test_code_may_use_built_in_names_for_its_own_values(sandbox):
    code = "import re\nlist = len = 2\ndef main(a):\n    return re.sub('(a)', r'\\1b', a), list"
    assert sandbox.call_main(code, {"a": "a"}, NOW) == ["ab", 2]


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the processes from /proc.")
def test_stopping_a_step_ends_the_process_that_runs_its_code():
    sandbox, stop = Sandbox(), Event()
    sandbox.call_main(as_main("pass"), {}, NOW)
    worker = sandbox._python._idle[0].process.pid
    (monty,) = [pid for task in Path(f"/proc/{worker}/task").glob("*/children") for pid in task.read_text().split()]

    def state():
        with suppress(OSError):
            return Path(f"/proc/{monty}/stat").read_text().split()[2]
        return "Z"

    def run():
        STOP.set(stop)
        sandbox.call_main(as_main("while True: pass"), {}, NOW)

    with ThreadPoolExecutor() as threads:
        running = threads.submit(run)
        eventually(lambda: not sandbox._python._idle)
        stop.set()
        assert isinstance(running.exception(), Stopped)
    eventually(lambda: state() == "Z")


def test_every_name_that_the_library_offers_is_there_and_none_that_it_denies(sandbox):
    for module in library.MODULES:
        names = [*library.members(module), *library.HOST_FUNCTIONS.get(module, ())]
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
    assert "AttributeError" in fault("_host_function('textwrap', 're')(textwrap.dedent(''))").message
    monkeypatch.setattr(limits, "CODE_SECONDS", 0.1)
    assert fault("textwrap.wrap('x' * 3_000_000, 1)").code == "timeout"
    assert fault("while True: textwrap.dedent('')").code == "timeout"
