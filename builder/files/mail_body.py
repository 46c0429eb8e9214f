"""Makes the parts of an HTML mail: its HTML, the pictures in it, and the same in plain text."""

from hashlib import sha256
from typing import NamedTuple

from builder.files.html_text import html_lines, parse_html
from builder.files.plain_text import sections_of, whole_text
from builder.files.previews import thumbnail
from builder.files.writers.pictures import DocumentPicture, load_picture
from contract.errors import BadInput


class MailBody(NamedTuple):
    text: str
    html: str = ""
    pictures: tuple[tuple[str, DocumentPicture], ...] = ()  # each with its content id
    preview: str = ""  # the HTML with small pictures inside it


def write_mail(source: str, pictures: dict[str, bytes], format: str) -> MailBody:
    """Nothing is fetched, so a picture on the web stays an address. Pictures that are never named go at the end."""
    from builder.files.writers import markdown
    from builder.files.writers.html import html_body

    if format != "html":
        source, pictures = html_body(markdown.parse(source, pictures)), {}
    root, inline = parse_html(source), dict[bytes, tuple[str, DocumentPicture]]()

    def cid(data: bytes, name: str) -> str:
        if data not in inline:
            inline[data] = f"{sha256(data).hexdigest()[:16]}@sayflow", load_picture(data, name[:60])
        return f"cid:{inline[data][0]}"

    for image in root.css("img[src]"):
        address = (image.attributes["src"] or "").strip()
        if data := markdown.find_picture(name := address.removeprefix("cid:"), pictures):
            image.attrs["src"] = cid(data, name)
        elif name != address:
            raise BadInput(f"The mail shows {address[:200]}, which is not among its `pictures`.")
    rest = [
        f'<p><img src="{cid(data, name)}" alt="" style="max-width:100%"></p>'
        for name, data in pictures.items()
        if data not in inline
    ]
    start, end, tail = (root.html or "").rpartition("</body>")
    html = preview = f"<!doctype html>\n{start}{''.join(rest)}{end}{tail}"
    for id, picture in inline.values():
        preview = preview.replace(f"cid:{id}", thumbnail(picture.data, id))
    text = whole_text(sections_of(html_lines(root, links=True)))
    return MailBody(text, html, tuple(inline.values()), preview)
