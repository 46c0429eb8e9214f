"""Writes a PDF with Typst. Users' text goes into it only as string literals, so it is never markup."""

import re

import typst
from markdown_it.token import Token

from builder.files.writers.layout import is_wide, table_layout
from builder.files.writers.markdown import has_header, table_rows, title_of
from builder.files.writers.typesetting import font_rule, quote, stand_ins, typeset
from contract.errors import BadInput

_STYLE = """#set text(size: 10.5pt, fill: luma(30), ligatures: false, overhang: false)
#set par(leading: 0.7em, spacing: 1.25em)
#show heading: set text(fill: rgb("1f3a5f"))
#show heading: set block(above: 1.5em, below: 0.9em)
#show heading.where(level: 1): set text(size: 20pt)
#show link: set text(fill: rgb("1d5fbf"))
#show raw.where(block: true): block.with(fill: rgb("f1f4f8"), inset: 8pt, width: 100%)
#set list(indent: 0.6em, spacing: 0.9em, marker: ([•], [–]))
#set enum(indent: 0.6em, spacing: 0.9em)
#set line(length: 100%, stroke: 0.5pt + rgb("d5dbe3"))
#set table(inset: 0.55em, stroke: (x: none, y: 0.5pt + rgb("d5dbe3")))
#let head(body) = table.cell(fill: rgb("e8edf4"), strong(body))
#let quoted = block.with(stroke: (left: 2pt + rgb("d5dbe3")), inset: (left: 1em, y: 0.4em))
"""
_TAGS = {  # what opens and closes each
    **{f"h{level}": (f"#heading(level: {level})[", "]\n\n") for level in range(1, 7)},
    **{tag: (f"#{name}[", "];") for tag, name in (("strong", "strong"), ("em", "emph"), ("s", "strike"))},
    "p": ("", "\n\n"),
    "a": ("#link({href})[", "];"),
    "ul": ("#list(", ")\n\n"),
    "ol": ("#enum(start: {start},", ")\n\n"),
    "li": ("[#set par(spacing: 0.9em);", "],"),
    "blockquote": ("#quoted[", "]\n\n"),
    "hr": ("#line()\n\n", ""),
    "br": ("#linebreak();", ""),
}


def write(tokens: list[Token]) -> bytes:
    files: dict[str, str] = {}
    wide = is_wide(tokens)
    width, height = (728, 280) if wide else (481, 580)  # of A4 within its margins and of a picture, in points

    def markup(tokens: list[Token], room: float) -> str:
        parts, skip_to, rtl = [], "", False
        for at, token in enumerate(tokens):
            if not token.level and token.meta.get("rtl", rtl) != rtl:
                parts.append(f"#set text(dir: {'rtl' if (rtl := not rtl) else 'ltr'})\n")
            if skip_to:
                skip_to = "" if token.type == skip_to else skip_to
            elif token.type == "table_open":
                parts.append(table(table_rows(tokens, at), room - 12 * token.level))
                skip_to = "table_close"
            elif token.type == "inline":
                parts.append(markup(token.children or [], room - 12 * (token.level - 1)))
            elif token.type in ("text", "code_inline"):
                function = "#raw" if token.tag else "#"
                parts.append("#box();".join(f"{function}({quote(part)});" for part in _breakable(token.content)))
            elif token.type == "fence":
                lines = re.sub(rf"(\S{{{int(room / 6.5)}}})(?=\S)", "\\1\n", token.content.rstrip())
                parts.append(f"#raw({quote(lines)}, block: true)\n\n")
            elif picture := token.meta.get("picture"):
                size = f'width="{picture.width}" height="{picture.height}"'  # In memory, Typst takes only text files.
                files[name := f"{len(files)}.svg"] = f'<svg {size}><image {size} href="{picture.data_url()}"/></svg>'
                parts.append(f'#box(image("{name}", width: {picture.size_within(room, height)[0]}pt));')
            else:
                href, start = quote(str(token.attrs.get("href"))), token.attrs.get("start", 1)
                parts.append(_TAGS[token.tag][token.nesting < 0].format(href=href, start=start))
        return "".join(parts)

    def table(rows: list[list[Token]], room: float) -> str:
        size, parts = table_layout(rows, room, 9.5, 7)
        source = ""
        for part in parts:
            header, *body = ([f"[{markup(row[at].children or [], w - size)}]," for at, w in part] for row in rows)
            columns = "".join(f"{w}pt," for _, w in part)
            align = "".join(f"{rows[0][at].meta['align']}," for at, _ in part)
            cells = f"table.header(head{'head'.join(header)})," * has_header(rows) + "".join(map("".join, body))
            source += f"#text({size}pt, table(columns: ({columns}), align: ({align}), {cells}))\n\n"
        return source

    body = markup(tokens, width)
    page = f'#set page(paper: "a4", flipped: {str(wide).lower()}, margin: (x: 57pt, y: 64pt), numbering: "1")\n'
    document = f"#set document(date: none, title: {quote(title_of(tokens))})\n"
    try:
        return typeset(
            document + page + font_rule(body) + _STYLE + body.translate(stand_ins(body)), files, pdf_tags=False
        )
    except typst.TypstError as error:
        raise BadInput(f"The text cannot be laid out as a PDF: {error}.") from None


def _breakable(text: str) -> list[str]:
    """Splits a text within its very long words, which would otherwise run off the page."""
    return re.split(r"(?<=[!-~\xa1-\u052f]{24})(?=[!-~\xa1-\u052f])", text)
