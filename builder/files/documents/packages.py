"""Rewrites the XML of a .docx, .pptx, .odt or .odp file for anydoc. office.py explains the approach."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Any

from builder.files.formats import locked
from builder.files.plain_text import check_box, decode_private_use, decode_symbol_font, is_symbol_font

_READ = re.compile(r"(?i)(?!customXml/|docProps/).*(\.xml|\.rels|mimetype)")
_PICTURE = re.compile(r"(?i)(.*/)?(media|Pictures)/(?!.*\.(xml|rels|mp.|m4.|mov|wav)$).+")
_REWRITTEN = ["vertAlign", "position", "vanish", "sym", "noBreakHyphen", "tab", "instrText", "ffData", "checkbox"]
_REWRITTEN += ["name", "outlineLvl"]


def rewrite_package(data: bytes, name: str, kind: str, keeps_pictures: bool) -> bytes:
    from lxml import etree

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {path: archive.read(path) for path in archive.namelist() if _READ.fullmatch(path)}
        pictures = {
            path: archive.read(path) if keeps_pictures else b"\0"  # enough for anydoc to report a picture
            for path in filter(_PICTURE.fullmatch, archive.namelist())
        }
    if b":encryption-data" in parts.get("META-INF/manifest.xml", b""):
        raise locked(name)
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
    edited = parts.keys() & {"content.xml", "styles.xml"} if kind in ("odt", "odp") else parts
    trees = {path: etree.fromstring(parts[path], parser) for path in edited if parts[path]}
    if kind == "docx":
        for path in [path for path, root in trees.items() if _name(root) == "document"]:
            _inline_headers(path, trees)
        _rewrite_word([root for root in trees.values() if "wordprocessingml" in root.tag])
    elif kind == "pptx":
        for root in trees.values():
            _rewrite_slide(root)
    else:
        _rewrite_open_document(trees["content.xml"], trees.get("styles.xml", etree.Element("none")))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for path, part in (parts | pictures).items():
            archive.writestr(path, etree.tostring(trees[path], encoding="utf-8") if path in trees else part)
    return file.getvalue()


# Names are matched in any namespace, since Strict Open XML has its own.


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _qualified(element: Any, name: str) -> str:
    """Qualifies `name` with the element's namespace."""
    return f"{element.tag.rpartition('}')[0]}}}{name}"


def _all(root: Any, *names: str) -> list[Any]:
    return list(root.iter(*(f"{{*}}{name}" for name in names)))


def _get(element: Any, name: str = "val", default: str = "") -> str:
    items = () if element is None else element.items()
    return next((str(value) for key, value in items if key.rpartition("}")[2] == name), default)


def _is_on(element: Any) -> bool:
    return element is not None and _get(element) not in ("0", "false", "off")


def _replace_element(element: Any, name: str, text: str | None = None, **attributes: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = _qualified(element, name), text
    element.attrib.update({_qualified(element, key): value for key, value in attributes.items()})


def _add(parent: Any, name: str, text: str | None = None, **attributes: str) -> Any:
    parent.append(child := parent.makeelement(parent.tag))
    _replace_element(child, name, text, **attributes)
    return child


def _inline_headers(main: str, trees: dict[str, Any]) -> None:
    """Moves headers to the start of the body, and footers to its end."""

    def related(path: str) -> list[Any]:
        return list(trees.get("{}/_rels/{}.rels".format(*posixpath.split(path)), ()))

    body, seen = trees[main].find("{*}body"), set()
    for relation in related(main):
        kind = _get(relation, "Type").rpartition("/")[2]
        path = posixpath.join(posixpath.dirname(main), _get(relation, "Target")).lstrip("/")
        if kind not in ("header", "footer") or path not in trees or (text := "".join(trees[path].itertext())) in seen:
            continue
        seen.add(text)
        addresses = {each.get("Id"): each.get("Target") for each in related(path)}
        for link in _all(trees[path], "hyperlink"):  # The link's id would mean another address in the body.
            link.tag = _qualified(link, "fldSimple")
            link.set(_qualified(link, "instr"), f'HYPERLINK "{addresses.get(_get(link, "id"), "")}"')
        for style in _all(trees[path], "pStyle", "outlineLvl", "pic", "imagedata"):  # Pictures have such ids too.
            _replace_element(style, "none")
        place = 0 if kind == "header" else len(body)
        body[place:place] = list(trees[path])


def _rewrite_word(roots: list[Any]) -> None:
    def each(*names: str) -> Iterator[Any]:
        return (element for root in roots for element in _all(root, *names))

    fonts = {_get(style, "styleId"): _get(style.find("{*}rPr/{*}rFonts"), "ascii") for style in each("style")}
    for used in each("rFonts", "rStyle"):
        font = fonts.get(_get(used), "") if _name(used) == "rStyle" else _get(used, "ascii") or _get(used, "hAnsi")
        for text in used.getparent().itersiblings("{*}t") if is_symbol_font(font) else ():
            text.text = decode_symbol_font(text.text or "", font)
        for other in filter(is_symbol_font, used.values()):  # These fonts apply to other scripts.
            for text in used.getparent().itersiblings("{*}t"):
                text.text = decode_private_use(text.text or "", other)
    strikes = {element.getparent() for element in each("strike", "dstrike") if _is_on(element)}
    for element in each("b", "i", "strike", "dstrike"):
        element.getparent().remove(element)
    for element in each(*_REWRITTEN):
        parent, value = element.getparent(), _get(element)
        match _name(element):
            case "vertAlign":
                _add(parent, "b", val=str(int(value == "superscript")))
                _add(parent, "i", val=str(int(value == "subscript")))
            case "position" if _is_manual_shift(element):
                _replace_element(element, "i" if value.startswith("-") else "b")
            case "instrText" if field := re.search(r'SYMBOL (\d{1,5}) \\f "(.+?)"', element.text or ""):
                _add(parent, "fldChar", fldCharType="separate")
                _add(parent, "t", decode_symbol_font(chr(int(field[1])), field[2]))
            case "vanish":
                element.tag = _qualified(element, "strike")
            case "sym":
                _replace_element(
                    element, "t", decode_symbol_font(chr(int(_get(element, "char", "20"), 16)), _get(element, "font"))
                )
            case "noBreakHyphen" | "tab" as name if _name(parent) == "r":
                _replace_element(element, "t", "\t" if name == "tab" else "-")
            case "ffData" if not _shows_result(parent):
                parent.addprevious(_add(parent, "t", _form_value(element)))
            case "checkbox":  # A content control may show any symbol for its state.
                for shown in parent.getparent().iterfind("{*}sdtContent//{*}r/*"):
                    if _name(shown) in ("t", "sym"):
                        _replace_element(shown, "t", check_box(_is_on(element.find("{*}checked"))))
                        break
            # Headings move down a level, so that the title ranks above them.
            case "name" if heading := re.fullmatch(r"heading (\d)", value.lower()):
                _replace_element(element, "name", val=f"heading {int(heading[1]) + 1}")
            case "outlineLvl" if value.isdecimal():
                _replace_element(element, "outlineLvl", val=str(int(value) + 1))
    for settings in strikes:
        for shift in _all(settings, "b", "i"):
            _replace_element(shift, "none")
        _add(settings, "b")
        _add(settings, "i")
    for mark in each("del", "moveFrom"):  # A deleted paragraph must not use up a list number.
        settings = mark.getparent().getparent()
        if _name(settings) == "pPr" and not any(_name(after) in ("r", "ins") for after in settings.itersiblings()):
            _replace_element(settings, "pPr")
    for embedded in each("altChunk"):
        _replace_element(embedded, "p")
        _add(_add(embedded, "r"), "t", "[an embedded file was not read]")
    for ruby in each("ruby"):
        _replace_element(ruby, "t", "".join(text.text or "" for text in ruby.iterfind("{*}rubyBase//{*}t")))
    for row in each("tr"):  # anydoc skips the rows of a repeating section.
        wrappers = list(takewhile(lambda above: _name(above) != "tbl", row.iterancestors()))
        if wrappers and _name(wrappers[-1]) in ("sdt", "customXml"):
            wrappers[-1].addprevious(row)
    # Word continues a list's numbering across its uses until one restarts it. anydoc would restart at each use.
    uses = {_get(use, "numId"): use for use in each("num")}
    counting: dict[str, str] = {}
    for number in (number for root in roots if _name(root) == "document" for number in _all(root, "numId")):
        if (use := uses.get(_get(number))) is not None:
            listed = _get(use.find("{*}abstractNumId"))
            if listed not in counting or use.find("{*}lvlOverride") is not None:
                counting[listed] = _get(number)
            _replace_element(number, "numId", val=counting[listed])


def _is_manual_shift(position: Any) -> bool:
    """Detects a manual superscript or subscript. Converters nudge whole phrases, so only a short suffix counts."""
    run = position.getparent().getparent()
    if (before := run.getprevious()) is None or before.find("{*}rPr/{*}position") is not None:
        return False
    ends_word = re.fullmatch(r"\S\n\S{1,4}", f"{before.findtext('{*}t', '')[-1:]}\n{run.findtext('{*}t', '')}")
    return bool(ends_word and re.fullmatch(r"-?([4-9]|\d\d)", _get(position)))  # The unit is half points.


def _shows_result(begin: Any) -> bool:
    for run in islice(begin.getparent().itersiblings(), 8):
        if _get(run.find("{*}fldChar"), "fldCharType") == "end":
            break
        if run.findtext("{*}t", "").strip():
            return True
    return False


def _form_value(field: Any) -> str:
    """Returns the value of a legacy check box or drop-down. A text field's value is already in the text."""
    if (check := field.find("{*}checkBox")) is not None:
        return check_box(_is_on(next(iter(_all(check, "checked") or _all(check, "default")), None)))
    chosen = int(_get(field.find("{*}ddList/{*}result")) or _get(field.find("{*}ddList/{*}default")) or 0)
    return "".join(map(_get, _all(field, "listEntry")[chosen : chosen + 1]))


def _rewrite_slide(root: Any) -> None:
    for settings in _all(root, "rPr", "defRPr"):
        shift = float(settings.get("baseline", "0").rstrip("%"))
        is_struck = settings.get("strike", "noStrike") != "noStrike"
        settings.attrib.update({"b": str(int(is_struck or shift > 0)), "i": str(int(is_struck or shift < 0))})
        settings.set("strike", "noStrike")
        for text in settings.itersiblings("{*}t"):
            font = _get(settings.find("{*}sym"), "typeface")  # This font applies only to private-use codes.
            shown = decode_symbol_font(text.text or "", _get(settings.find("{*}latin"), "typeface"))
            text.text = decode_private_use(shown, font)
    for shape in root.findall("{*}cSld/{*}spTree/{*}sp"):
        if _get(shape.find(".//{*}ph"), "type") in ("title", "ctrTitle"):
            shape.getparent().insert(0, shape)


def _rewrite_open_document(content: Any, styles: Any) -> None:
    fo, style, text, draw = (
        f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
        for name in ("xsl-fo-compatible", "style", "text", "drawing")
    )
    for body in content.findall("{*}body/{*}text"):
        margins = {"".join(each.itertext()): each for each in styles.iterfind("{*}master-styles/{*}master-page/*")}
        for margin in margins.values():
            if _name(margin).startswith(("header", "footer")) and _get(margin, "display") != "false":
                place = 0 if _name(margin).startswith("header") else len(body)
                body[place:place] = list(margin)
        for shape in _all(body, "custom-shape", "rect", "ellipse", "caption"):  # A frame keeps the shape's text apart.
            shape.tag, held = f"{draw}frame", list(shape)
            _add(shape, "text-box").extend(held)
        for drawing in body.findall(f"{draw}*"):  # These drawings are anchored to the page.
            drawing.addprevious(paragraph := body.makeelement(f"{text}p"))
            paragraph.append(drawing)
    fonts = {}
    for settings in (*_all(styles, "text-properties"), *_all(content, "text-properties")):
        position, hidden = _get(settings, "text-position"), _get(settings, "display") == "none"
        font = _get(settings, "font-family").strip("'") or _get(settings, "font-name").rstrip("1")
        fonts[_get(settings.getparent(), "name")] = font
        is_struck = _get(settings, "text-line-through-style", "none") != "none"
        settings.attrib.clear()
        if is_struck:
            settings.attrib.update({f"{fo}font-weight": "bold", f"{fo}font-style": "italic"})
        elif position:
            level, down = bool(re.match(r"0%|.* 100%", position)), position.startswith(("sub", "-"))
            settings.set(f"{fo}font-weight", "normal" if level or down else "bold")
            settings.set(f"{fo}font-style", "italic" if down and not level else "normal")
        if hidden:
            settings.set(f"{style}text-line-through-style", "solid")
    boxes = {_get(each, "id"): each for each in _all(content, "checkbox", "radio")}
    for element in _all(content, "span", "p", "control", "fieldmark", "fieldmark-start", "section", "hidden-text"):
        given = {_get(each, "name"): _get(each, "value") for each in element.iterfind("{*}param")}
        if is_symbol_font(font := fonts.get(_get(element, "style-name"), "")):
            element.text = decode_symbol_font(element.text or "", font)
        elif (control := boxes.get(_get(element, "control"))) is not None:
            ticked = _get(control, "current-state") == "checked" or _get(control, "current-selected") == "true"
            _replace_element(element, "answer", f"{check_box(ticked)} {_get(control, 'label')}")
        elif _get(element, "type").endswith("FORMCHECKBOX"):
            _replace_element(element, "answer", check_box(given.get("Checkbox_Checked") == "true"))
        elif _get(element, "type").endswith("FORMDROPDOWN"):
            entries = [_get(each, "value") for each in element if _get(each, "name") == "Dropdown_ListEntry"]
            _replace_element(element, "answer", "".join(entries[int(given.get("Dropdown_Selected", 0)) :][:1]))
        elif _get(element, "display") == "none" or _get(element, "is-hidden") == "true":
            _replace_element(element, "hidden")
