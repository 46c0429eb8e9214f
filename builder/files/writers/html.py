"""Writes HTML whose styles are all inline, so that it also serves as the body of a mail."""

from html import escape

from markdown_it.token import Token

from builder.files.writers.markdown import has_header, table_rows, title_of

_HEADING = "color:#1f3a5f;line-height:1.25;margin:1.2em 0 .5em"
_CELL = "padding:6px 10px;border-bottom:1px solid #d5dbe3;vertical-align:top;overflow-wrap:break-word;max-width:30em"
_CODE = "font-family:Consolas,Menlo,monospace;font-size:.9em;background:#f1f4f8"
_STYLES = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), _HEADING),
    "a": "color:#1d5fbf",
    "blockquote": "margin:1em 0;padding:0 1em;border-left:3px solid #d5dbe3;color:#555",
    "hr": "border:0;border-top:1px solid #d5dbe3;margin:1.5em 0",
    "table": "border-collapse:collapse;margin:1em 0;font-size:.95em",
    "th": f"{_CELL};background:#e8edf4",
    "td": _CELL,
}
_BODY = "font-family:system-ui,'Segoe UI',Arial,sans-serif;line-height:1.55;color:#222;overflow-wrap:break-word"


def html_body(tokens: list[Token]) -> str:
    return f'<div style="{_BODY}">\n{_html(tokens)}</div>'


def write(tokens: list[Token]) -> bytes:
    return (
        '<!doctype html>\n<html>\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title_of(tokens))}</title>\n</head>\n"
        f'<body style="max-width:50em;margin:2em auto;padding:0 1em">\n{html_body(tokens)}\n</body>\n</html>\n'
    ).encode()


def _html(tokens: list[Token]) -> str:
    parts = []
    for at, token in enumerate(tokens):
        match token.type:
            case "inline":
                parts.append(_html(token.children or []))
            case "text":
                parts.append(escape(token.content, quote=False))
            case "code_inline":
                parts.append(f'<code style="{_CODE};padding:1px 4px">{escape(token.content)}</code>')
            case "fence":
                parts.append(f'<pre style="{_CODE};padding:1em;white-space:pre-wrap">{escape(token.content)}</pre>\n')
            case "image":
                picture = token.meta["picture"]
                size = f'width="{min(picture.width, 720)}" style="max-width:100%"'
                parts.append(f'<img src="{picture.data_url()}" alt="{escape(token.content)}" {size}>')
            case _ if token.hidden:  # a paragraph of a tight list
                pass
            case _ if token.nesting < 0:
                parts.append(f"</{token.tag}>" + "\n" * token.block)
            case _:
                align = f";text-align:{tokens[at + 1].meta['align']}" if token.tag in ("th", "td") else ""
                is_blank = token.tag == "thead" and not has_header(table_rows(tokens, at - 1))
                style = "display:none" if is_blank else _STYLES.get(token.tag, "") + align
                attributes = token.attrs | {"style": style, "dir": "rtl" if token.meta.get("rtl") else ""}
                shown = "".join(f' {name}="{escape(str(value))}"' for name, value in attributes.items() if value != "")
                parts.append(f"<{token.tag}{shown}>")
    return "".join(parts)
