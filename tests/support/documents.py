"""Small real PDF, Word and Excel files."""

import io

SCANNED = "q BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def pdf(*pages, password=None, bookmarks=()):
    """Each page is its lines of text, or SCANNED for a picture. A bookmark is a title and a page."""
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
        content.set_data((text if text == SCANNED else f"BT /F1 11 Tf 14 TL 50 790 Td {shown}ET").encode())
        page.replace_contents(content)
    for title, number in bookmarks:
        writer.add_outline_item(title=title, page_number=number - 1)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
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
