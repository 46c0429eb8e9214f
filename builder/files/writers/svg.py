"""Draws SVG or Mermaid text as a PNG."""

import re
from html import unescape

import typst
from lxml import etree

from builder.extras import DIAGRAMS
from builder.files.writers.typesetting import font_rule, stand_ins, typeset
from contract.errors import BadInput

_SVG = re.compile(r"<svg[\s>].*</svg>", re.DOTALL)
_FENCED = re.compile(r"```[^\n]*\n(.*?)```", re.DOTALL)
_INDIC, _ARABIC = re.compile("[\u0900-\u0dff]+"), re.compile("[\u0600-\u06ff]")
_MERMAID = '{"svg": {"pipeline": "resvg-safe"}, "site_config": {"htmlLabels": false, "theme": "default"}}'
_PAGE = """#set page(width: auto, height: auto, margin: 0pt)
#context {
  let size = measure(image("picture.svg"))
  let longest = calc.max(size.width, size.height)
  image("picture.svg", width: size.width * (calc.clamp(longest.pt(), 300, 1200) / longest.pt()))
}"""


def draw(text: str) -> bytes:
    """Takes the picture out of whatever a model wrote around it."""
    svg = found[0] if (found := _SVG.search(text)) else text if "<svg" in text else _from_mermaid(text)
    svg = re.sub(r"&(?!(?:amp|lt|gt|quot|apos|#\w+);)(\w+;)?", lambda at: unescape(at[0]).replace("&", "&amp;"), svg)
    try:
        root = etree.fromstring(svg.encode(errors="replace"), etree.XMLParser(resolve_entities=False, huge_tree=True))
        for address in root.xpath("//*[local-name()='image' or local-name()='use']/@*[local-name()='href']"):
            if not address.startswith(("#", "data:")):
                raise BadInput(f"The SVG refers to {address[:80]}, and Sayflow fetches nothing. Put it in the SVG.")
        if root.xpath("//*[local-name()='foreignObject'][local-name(..)!='switch']"):
            raise BadInput("The SVG holds HTML in a foreignObject, which needs a browser. Use text elements.")
        if root.tag == "svg":
            root.set("xmlns", "http://www.w3.org/2000/svg")
        root.set("font-weight", root.get("font-weight", "400"))
        words = "".join(root.itertext())
        if found := _INDIC.search(" ".join(word for text in root.iter("{*}text") for word in text.itertext())):
            raise BadInput(
                f"The letters of {found[0][:40]} would overlap in SVG or Mermaid. Use a chart or a document."
            )
        for part in root.iter("{*}text", "{*}tspan"):
            if _ARABIC.search(own := part.text or "") and re.search("[!-/:-~]", own):  # It needs one font for both.
                part.set("style", f"{part.get('style', '')};font-family:'DejaVu Sans Mono'".lstrip(";"))
        picture = etree.tostring(root, encoding="unicode").translate(stand_ins(words))
        # At exactly 400 a variable font is left at its default weight, which for Chinese is hairline.
        picture = re.sub(r'(font-weight(?:="|: *))(?:normal|400)', r"\g<1>500", picture)
        picture = re.sub(r"(font: *)(?=[\d.]+p[xt])", r"\g<1>500 ", picture)
        return typeset(font_rule(words) + _PAGE, {"picture.svg": picture}, format="png", ppi=144)
    except (etree.XMLSyntaxError, typst.TypstError) as error:
        raise BadInput(f"The SVG cannot be drawn: {error}") from None


def _from_mermaid(text: str) -> str:
    if not DIAGRAMS.is_installed():
        raise BadInput(f"The text is not SVG. {DIAGRAMS.missing()}")
    import merman

    source = found[1] if (found := _FENCED.search(text)) else text
    try:
        # Its labels are measured in a narrower font than ours, and would be cut off.
        return str(merman.Merman().render_svg(source, _MERMAID)).replace("overflow:hidden", "overflow:visible")
    except merman.MermanError.Binding as error:
        raise BadInput(f"The text is not SVG, and cannot be drawn as Mermaid. {error.message[:300]}") from None
