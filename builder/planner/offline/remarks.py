"""Recognizes remarks and headings in a goal, which are the only words that a plan may skip.

A clause is background if it reads like a story or a heading, and nothing in it could affect the result. The rest of the
goal must reproduce the example. So a clause that selects rows would have to name a value in the data, qualify a name or
make an exception, and each of those is checked.
"""

import re
from collections.abc import Iterator, Sequence

from builder.planner.offline.context import PlanningContext
from builder.planner.offline.grammar import GoalReader, SlotMatch, scanner
from builder.planner.offline.partial_plan import Term
from builder.planner.offline.terms import NUMBER_WORDS, RECORDS, RESERVED, ROW_WORDS, is_flag, is_prose
from builder.planner.offline.words import FILLERS, SENTENCE_ENDS, SEPARATORS, Token, singular, stems

DOCUMENT = (
    "csv|json|list|file|sheet|spreadsheet|table|export|data|text|row|column|header|log|report|summary|rule|calculator"
    "|converter|conversion|scoring|lookup|check|cleanup|clean-up|breakdown|leaderboard|ranking|job|task|step|tier|band"
)
TROUBLE = (
    r"pain|painful|mess|messy|messe[sd]|nightmare|hassle|headache|chore|tedious|annoying|boring|tired|sick|fed up|hate"
    r"|forever|ages|by hand|manually|mangle[sd]|broke|ruine?[sd]|botched|garbled|useless|struggl\w+|nuts|crazy|chaos"
    r"|takes (me |us )?(hours|all day|too long)|used to do"
)
_LEAD = re.compile(
    r"(because|since|(?P<aim>(so( that)?) (\w+ ){1,3}?(can|could|dont have to)|its for|(this|it) is for"
    r"|for (my|our|the)(?= (boss|accountant|bookkeeper|board|records|newsletter|meeting)$)"
    r"|(just |a bit |something )?like an?|basically an?)) "
)
_WE = r"((every|each) \w+ )?(i|we|im|ive|weve|were)( (am|are|have|just|also|currently|usually|been))*"
_SPEAKER = re.compile(
    rf"{_WE} (run|own|manage|teach|coach|sell(?! (at|by|for|in|to) )|write|organi[sz]e|volunteer"
    r"|work (at|in|for|as|on)|look after|an?|the"
    r"|in charge|responsible|new (to|here)|do the|(moving|moved|switching|switched|migrating) (to|from|off)"
    r"|(runn|plann|organi[sz]|prepar|host|teach)ing|trying to (understand|see|learn)|use \w*[^\Ws]$)\b"
)
_HOLDING = re.compile(
    rf"({_WE}( (have|got|get|keep|track|(export|download|receiv|past)(e?d?)))|ive|have|got|heres"
    r"|(here|this|these|attached|input) (is|are)|(my|our) (\w+ ){1,2}(sends|gives|exports)( me| us)?) (?P<what>.+)"
)
_JOB = re.compile(
    r"((i|we) (need|want)( to)? |(can|could) you |help( me| us)? )?(tidy|clean|fix|sort|prepare|process|format|reformat"
    r"|make|build|create|turn|convert|map|work out|calculate|compute|figure out|decide|grade|score|rate|price|label)\b"
)
RULE_WORDS = frozenset(
    """no not never none nothing nobody neither nor dont doesnt didnt isnt arent wasnt werent cant cannot wont without
    except unless only but however though although apart aside besides instead other others rest if when whenever
    where whose who which while until before after since must should shall may might ought always sometimes some any
    both either over under above below between more less fewer least most than half double twice dozen hundred thousand
    separately""".split()  # noqa: SIM905
) | {*NUMBER_WORDS}
"""Negations, restrictions, exceptions, modals and amounts."""
_WORK = re.compile(
    r"ignor|skip|drop|remov|delet|exclu|inclu|stop|omit|filter|dup|dedup|repeat|uniq|distinct|merg|join|split|group"
    r"|count|total|sum$|averag|round|decimal|whole|cap$|capp|min$|max$|minim|maxim|top$|first|last$|\w{2,}est$|test|revers|alphab"
    r"|blank|empty|missing|invalid|valid|zero|negativ|case|capital|upper|lower|space|trim|anonym|redact|mask|free|extra$"
    r"|discount|tax|vat$|fee$|fees|tip$|percent|cents?$|pence|euro|dollar|pound|net$|gross|weekday|weekend|holiday"
    r"|working|business|recent|overdue|today|yesterday|daily|weekly|monthly|year|quarter|annual|translat|summari[sz]"
)
"""Words that change a result. Background may use one only if the rest of the goal does too."""
_OUTWARD = frozenset(["send", "post", "notify", "alert", "save", "upload", "print", "forward", "schedule"])
_HARMLESS = re.compile(
    r"\b(look after|last (tool|one|app|script|system|person)"
    r"|(small|own|family|our|my) business|(best|guest|request|interest)s?"
    r"|(daily|weekly|monthly)(?= (\w+ )?(export|csv|file|sheet|spreadsheet)))\b"
)
_LINKS = frozenset(["with", "including", "on", "in", "from", "for", "at", "that"])
MAX_HEADING_LENGTH, MAX_TITLE_LENGTH = 10, 3


@scanner("background")
def _background(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    context, tokens = reader.plan.context, reader.tokens
    if context.declared is not None or not any(example.has_expectation() for example in context.examples):
        return  # No example can confirm a change, since the old examples describe the old workflow.
    names = _names(context)
    for end in _ends(tokens, at, names):
        keys, rest = [token.key for token in tokens[at:end]], [*tokens[:at], *tokens[end:]]
        opens = not reader.plan.clauses and (not at or tokens[at - 1].key in SENTENCE_ENDS | {":"})
        mark = tokens[end].key if end < len(tokens) - 1 else ""
        has_form = _is_story(keys, names, context, rest) or (opens and _is_heading(keys, mark, names, context))
        if has_form and not _may_affect_result(tokens[at:end], rest, names, context):
            yield end, reader.said(at, end)


def _terms(context: PlanningContext) -> list[Term]:
    return [*context.given_values, *(term for table in context.given_tables for term in table.columns)]


def _names(context: PlanningContext) -> set[str]:
    """Returns the words in the names of the example's inputs, columns and outputs, and generic words for data."""
    named = (*dict(context.expected_parts), *(term.name for term in _terms(context)), DOCUMENT)
    return {word for name in named for word in stems(name)} | RECORDS | ROW_WORDS


def _is_known(key: str, names: set[str]) -> bool:
    return key in FILLERS | SEPARATORS | {"of", "per", "by", "as", "this", "these"} or {*stems(key)} <= names


def _ends(tokens: list[Token], at: int, names: set[str]) -> Iterator[int]:
    """Yields the clause's end, and its end after each further listed name, as in "a CSV with name, age and city"."""
    for end in range(at + 1, len(tokens) + 1):
        if (end == len(tokens) or tokens[end].key in SEPARATORS) and tokens[end - 1].key not in SEPARATORS:
            yield end
            ahead = [token.key for token in tokens[end + 1 : end + 4]] + ["."]
            if end == len(tokens) or tokens[end].key not in (",", "and", "("):
                return
            if not all(_is_known(key, names) for key in ahead[: [key in SEPARATORS for key in ahead].index(True)]):
                return


def _is_story(keys: list[str], names: set[str], context: PlanningContext, rest: list[Token]) -> bool:
    """Checks whether a clause says who is speaking, what they have, what troubles them, or what the result is for."""
    said = " ".join(keys)
    if lead := _LEAD.match(said):
        return bool(lead["aim"]) or _is_story(said[lead.end() :].split(), names, context, rest)
    if re.search(rf"\b({TROUBLE})\b", said):  # A complaint is a request unless the goal deals with it.
        columns = {word for table in context.given_tables for term in table.columns for word in stems(term.name)}
        kinds = {singular(key) for key in keys if key not in RESERVED and not re.fullmatch(TROUBLE, key)} - {*keys}
        subjects = columns & {*stems(said)} | kinds - names - {"take", "keep", "drive", "hour"}
        return subjects <= {word for token in rest for word in stems(token.text)}
    if held := _HOLDING.fullmatch(said):
        thing = re.split(rf" (?:{'|'.join(_LINKS)}) ", held["what"])[0]
        return bool(names & {*stems(thing)}) and not {"is", "are"} & {*held["what"].split()}
    return bool(_SPEAKER.match(said)) and not re.match(r"(i|we) have ", said)


def _is_heading(keys: list[str], mark: str, names: set[str], context: PlanningContext) -> bool:
    """Checks for a few words before a colon or a list that name the job or its result."""
    said = " ".join(keys)
    if len(keys) > MAX_HEADING_LENGTH or {"is", "are", "get", "gets", "has", "have"} & {*keys}:
        return False
    if mark not in (":", "\n", "-", "("):
        return mark == "." and len(keys) <= MAX_TITLE_LENGTH and bool(re.fullmatch(DOCUMENT, singular(keys[-1])))
    names_job = bool(_JOB.match(said)) or any(re.fullmatch(DOCUMENT, singular(key)) for key in keys)
    if context.given_tables and {"tidy", "clean", "fix"} & {*keys}:  # Cleaning a column is a request.
        rows = {word for table in context.given_tables for word in stems(table.name)}
        return bool(({*stems(said)} - {"clean", "up"}) & {*stems(DOCUMENT), *RECORDS, *rows})
    if mark != ":":
        return names_job
    is_short = len({*keys} - FILLERS) <= MAX_TITLE_LENGTH
    has_rows = context.given_tables or any(term.type == "list" for term in context.given_values)
    return names_job or all(_is_known(key, names) for key in keys) or (is_short and not has_rows)


def _may_affect_result(tokens: Sequence[Token], rest: list[Token], names: set[str], context: PlanningContext) -> bool:
    said = " ".join(token.key for token in tokens)
    if re.search(r"\d", said) or any(token.kind != "word" and token.key not in (",", "and", "(") for token in tokens):
        return True
    lead = _LEAD.match(said)
    keys = _HARMLESS.sub("", said[lead.end() if lead else 0 :]).split()
    echoed = {singular(token.key)[:5] for token in rest} | {name[:5] for name in names}
    unechoed = [key for key in keys if singular(key)[:5] not in echoed]
    return (
        bool(RULE_WORDS & {*keys})
        or any(_WORK.match(key) or (key in _OUTWARD and not lead) for key in unechoed)
        or bool(re.search(r"\b(e?mail|text|tell|message) (me|us|it|them)\b", said) and not lead)
        or _names_a_value(tokens, context)
        or _qualifies(keys, unechoed, context)
    )


def _names_a_value(tokens: Sequence[Token], context: PlanningContext) -> bool:
    """Checks whether the tokens name a value in the data, or a yes-or-no column."""
    terms = [term for term in _terms(context) if not is_prose(term)]
    texts = {cell for term in terms for cell in term.items if isinstance(cell, str) and "\n" not in cell}
    texts |= {term.name for term in terms if is_flag(term)}
    values = {word[:5] for text in texts for word in stems(text)} - RESERVED
    return any(values & {word[:5] for word in stems(t.key)} or (t.text in texts and t.text[1:]) for t in tokens)


def _qualifies(keys: list[str], unechoed: list[str], context: PlanningContext) -> bool:
    """Checks for a new word that qualifies the rows or a column, as in "senior staff" or "orders from abroad"."""
    terms = [t for t in _terms(context) if t.in_row or t.type == "list"]
    named = {*stems(" ".join([term.name for term in terms] + [table.name for table in context.given_tables]))}
    nouns = (named | RECORDS | ROW_WORDS if terms else set()) - {*stems(DOCUMENT)} | {"row"}
    if (held := _HOLDING.fullmatch(" ".join(keys))) and re.match(rf"(\w+ ){{1,3}}({DOCUMENT}) of ", held["what"]):
        nouns = set()  # "A list of senior staff" describes every row.
    plain = FILLERS | _LINKS | {"of", "and", ",", "up", "out", "by", "per", "to", "into", "as", "this", "these"}
    new = {key for key in unechoed if key not in plain and not re.fullmatch(TROUBLE, key)}
    for place, key in enumerate(keys):
        before, (link, after) = keys[place - 1] if place else "", [*keys[place + 1 : place + 3], "", ""][:2]
        is_verb = place < 3 and _ends_in_verb(" ".join(keys[:place]))
        if singular(key) in nouns and ((before in new and not is_verb) or (link in _LINKS and after in new)):
            return True
        if terms and ((key in ("with", "for") and link in new) or (key == "with" and link in FILLERS and after in new)):
            return True
    return False


def _ends_in_verb(said: str) -> bool:
    return any(form.fullmatch(said) for form in (_JOB, _SPEAKER)) or bool(_HOLDING.fullmatch(f"{said} it"))
