"""Reads what calamine does not report about a sheet: leading zeros, merged cells and uncalculated formulas."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import cached_property, lru_cache, reduce
from typing import Any
from xml.etree.ElementTree import fromstring

from builder.files.formats import ZIP

SHOWN_CELLS = 200_000  # Reading the displayed text of more cells takes too much memory. XLSX files do not need it.

_ZERO_PADDED = re.compile(r"(?:\[<=9+\])?(0[0 -]*0)(;.*)?")  # This number format keeps a postcode's zeros.
_PADDED_FORMAT = re.compile(  # The alternatives match ODS, an XLS format record (narrow or wide), and XLSB.
    rb'min-integer-digits="(?:[2-9]|\d\d)"|\x1e\x04.{5}\x00(?:\x00(?:\[<=9+\])?00|\x010\x000\x00)|\x00{3}0\x000\x000\x00',
    re.DOTALL,
)
_FORMULA = re.compile(rb'<c r="(([A-Z]+)\d+)"(?![^>]*t="(?:str|b|e)")[^>]*><f\b(?:[^>]*/>|.*?</f>)(?:<v>([^<]*))?')


class SheetDetails:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(ZIP) else None
        self._parts = self._archive.namelist() if self._archive else []
        self._part = lru_cache(maxsize=1)(self._read_part)
        self.is_open_document = "content.xml" in self._parts

    def uncalculated_formula(self, sheet: str) -> str:
        """Finds a formula with no saved result, or an all-zero formula column in a file marked for recalculation."""
        if sheet not in self._sheet_parts or b"<f" not in (markup := self._part(self._sheet_parts[sheet])):
            return ""
        formulas = _FORMULA.findall(markup)
        is_stale = re.search(rb'fullCalcOnLoad="(1|true)"', self._read_part("xl/workbook.xml"))
        calculated = {column for _, column, result in formulas if result != b"0"}
        uncalculated = (
            cell for cell, column, result in formulas if not result or (is_stale and column not in calculated)
        )
        return next(uncalculated, b"").decode()

    def padded(self, sheet: str, rows: list[list[str]]) -> Iterator[tuple[int, int, str]]:
        """Yields the row, column and pattern of each cell that is shown with leading zeros."""
        if sheet in self._sheet_parts:
            for style, pattern in self._padded_styles.items():
                cells = re.findall(rb'<c r="([A-Z]+)(\d+)"[^>]* s="%d"' % style, self._part(self._sheet_parts[sheet]))
                places = (
                    (int(line) - 1, reduce(lambda n, c: n * 26 + c - 64, letters, 0) - 1) for letters, line in cells
                )
                yield from ((y, x, pattern) for y, x in places if y < len(rows) and x < len(rows[0]))
        elif len(rows) * len(rows[0]) <= SHOWN_CELLS:
            yield from self._shown_padded(sheet, rows)

    def loses_zeros(self, sheet: str, rows: list[list[str]]) -> bool:
        """Checks whether the file has a leading-zero format but the sheet is too large to find its cells."""
        if sheet in self._sheet_parts or len(rows) * len(rows[0]) <= SHOWN_CELLS:
            return False
        styles = map(self._read_part, ("styles.xml", "content.xml", "xl/styles.bin")) if self._archive else [self._data]
        return any(map(_PADDED_FORMAT.search, styles))

    def merged(self, sheet: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
        """Yields an OpenDocument sheet's merged ranges, in calamine's format."""
        if b"rows-spanned" in self._part("content.xml"):
            for y, slots in enumerate(self._shown(sheet)):
                yield from (((y, x), (y + s.cell.row_span - 1, x)) for x, s in enumerate(slots) if s.cell)

    def _shown_padded(self, sheet: str, rows: list[list[str]]) -> Iterator[tuple[int, int, str]]:
        """Finds padded cells from the displayed text. That omits hidden cells, so columns are matched by content."""
        shown: dict[int, list[str]] = {}
        for slots in self._shown(sheet):
            for x, slot in enumerate(slots):
                blocks = slot.cell.blocks if slot.cell else ()
                if text := "".join(part.text or "" for block in blocks for part in block.content or ()):
                    shown.setdefault(x, []).append(text)
        for texts in shown.values():
            if codes := [text for text in texts if re.fullmatch("0[0-9 -]*[0-9]", text)]:
                first, *numbers = (re.sub("[ -]", "", text).lstrip("0") for text in (texts[0], *codes))
                for x, cells in enumerate(zip(*rows, strict=True)):
                    if {first, *numbers} <= {re.sub("[ -]", "", cell).lstrip("0") for cell in cells}:
                        yield from ((y, x, re.sub("[0-9]", "0", min(codes, key=len))) for y in range(len(rows)))
                        break

    def _shown(self, sheet: str) -> list[list[Any]]:
        return self._grids.get(sheet) or self._grids.get("", [])

    @cached_property
    def _grids(self) -> dict[str, list[list[Any]]]:
        """The displayed cells of each sheet. A lone sheet has the name ""."""
        import anydoc

        grids, title = {}, ""
        for block in anydoc.to_document(self._data).blocks:
            if block.table:
                grids[title] = block.table.grid
            title = "".join(part.text or "" for part in block.content or ())
        return grids

    @cached_property
    def _sheet_parts(self) -> dict[str, str]:
        """The archive path of each sheet. It is empty unless the file is XLSX."""
        links = self._elements("xl/_rels/workbook.xml.rels", "Relationship")
        targets = {link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/xl/") for link in links}
        sheets = self._elements("xl/workbook.xml", "sheet")
        return {each.get("name"): targets[to] for each in sheets for key, to in each.items() if key.endswith("}id")}

    @cached_property
    def _padded_styles(self) -> dict[int, str]:
        formats = self._elements("xl/styles.xml", "numFmt")
        codes = {each.get("numFmtId"): re.sub(r'["\\]', "", each.get("formatCode", "")) for each in formats}
        styles = (codes.get(style.get("numFmtId"), "") for style in self._elements("xl/styles.xml", "cellXfs/{*}xf"))
        return {place: padded[1] for place, code in enumerate(styles) if (padded := _ZERO_PADDED.fullmatch(code))}

    def _elements(self, part: str, path: str) -> list[Any]:
        return fromstring(markup).findall(f".//{{*}}{path}") if (markup := self._read_part(part)) else []

    def _read_part(self, part: str) -> bytes:
        return self._archive.read(part) if self._archive and part in self._parts else b""
