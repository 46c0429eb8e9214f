"""Small real PDF, Word and Excel files."""

import io
import zipfile

SCANNED = "q BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def pdf(*pages, password=None, bookmarks=()):
    """Each page is its lines of text, or operators such as SCANNED. A bookmark is a title and a page."""
    from pypdf import PdfWriter
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    def named(**entries):
        return DictionaryObject(
            {NameObject(f"/{key}"): NameObject(v) if isinstance(v, str) else v for key, v in entries.items()}
        )

    writer = PdfWriter()
    font = named(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
    for text in pages:
        page = writer.add_blank_page(595, 842)
        page[NameObject("/Resources")] = named(Font=named(F1=font))
        shown = "".join(f"<{line.encode('cp1252').hex()}> Tj T* " for line in text.splitlines())
        content = ContentStream(None, None)
        content.set_data((text if text.startswith("q ") else f"BT /F1 11 Tf 14 TL 50 790 Td {shown}ET").encode())
        page.replace_contents(content)
    for title, number in bookmarks:
        writer.add_outline_item(title=title, page_number=number - 1)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    return _saved(writer.write)


def picture(*lines, size=(520, 150), mode="RGB", ink="black", paper="white"):
    """A line is its text, or its text and its place."""
    from PIL import Image, ImageDraw, ImageFont

    image = Image.new(mode, size, paper)
    for row, line in enumerate(lines):
        text, place = (line, (20, 20 + 40 * row)) if isinstance(line, str) else line
        ImageDraw.Draw(image).text(place, text, ink, ImageFont.load_default(24))
    return image


def saved_as(image, format="PNG", **options):
    return _saved(lambda file: image.save(file, format, **options))


def joined(*pdfs):
    from pypdf import PdfWriter

    writer = PdfWriter()
    for data in pdfs:
        writer.append(io.BytesIO(data))
    return _saved(writer.write)


def docx(*blocks):
    """A block is a paragraph, a heading as `(level, text)`, or a table as a list of rows."""
    from docx import Document

    document = Document()
    for block in blocks:
        if isinstance(block, str):
            document.add_paragraph(block)
        elif isinstance(block, tuple):
            document.add_heading(block[1], block[0])
        else:
            table = document.add_table(0, len(block[0]))
            for row in block:
                for cell, text in zip(table.add_row().cells, row, strict=True):
                    cell.text = text
    return _saved(document.save)


def xlsx(rows, change=None, **other_sheets):
    """`change` is given the first sheet before it is saved."""
    from openpyxl import Workbook

    book = Workbook()
    for sheet, its_rows in [(book.active, rows), *((book.create_sheet(n), r) for n, r in other_sheets.items())]:
        for row in its_rows:
            sheet.append(row)
    if change:
        change(book.active)
    return _saved(book.save)


def _saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*parts):
    """A part is a text, or XML."""
    return f"<w:p>{''.join(part if part.startswith('<') else run(part) for part in parts)}</w:p>"


def word(body, links=(), **parts):
    """A Word file from the XML of its body, and of parts such as `footnotes`. A link's id is `link0`, `link1`..."""
    home = "http://schemas.openxmlformats.org"
    kind, related = "application/vnd.openxmlformats", f"{home}/officeDocument/2006/relationships"
    spaces = (
        f'xmlns:w="{home}/wordprocessingml/2006/main" xmlns:r="{related}" xmlns:v="urn:schemas-microsoft-com:vml" '
        'xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml"'
    )

    def relations(*each):
        listed = "".join(f'<Relationship Id="{key}" Type="{related}/{what}" {to}/>' for key, what, to in each)
        return f'<Relationships xmlns="{home}/package/2006/relationships">{listed}</Relationships>'

    outside = [(f"link{n}", "hyperlink", f'Target="{to}" TargetMode="External"') for n, to in enumerate(links)]
    types = "".join(
        f'<Override PartName="/word/{part}.xml" ContentType="{kind}-officedocument.wordprocessingml.{what}+xml"/>'
        for part, what in [("document", "document.main"), *((part, part) for part in parts)]
    )
    files = {
        "[Content_Types].xml": f'<Types xmlns="{home}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{kind}-package.relationships+xml"/>{types}</Types>',
        "_rels/.rels": relations(("main", "officeDocument", 'Target="word/document.xml"')),
        "word/_rels/document.xml.rels": relations(*outside, *((part, part, f'Target="{part}.xml"') for part in parts)),
        "word/document.xml": f"<w:document {spaces}><w:body>{body}</w:body></w:document>",
    }
    for part, inside in parts.items():
        root = {"header": "hdr", "footer": "ftr"}.get(part, part)
        files[f"word/{part}.xml"] = f"<w:{root} {spaces}>{inside}</w:{root}>"
    return zipped(files)


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()
