"""Puts the values that a model step inserts or attaches into words, and collects the pictures among them."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from builder.engine.errors import bad_input_as, in_field
from builder.engine.language.expressions import Scope, evaluate, render
from builder.engine.language.values import find_name, text_of
from builder.engine.modes import mode_in
from builder.files.contents import content_of
from builder.files.formats import format_of, media_type
from builder.files.isolation import isolated, isolated_pictures
from builder.files.notes import note
from builder.files.pictures import for_model
from builder.llm.interface import Picture
from contract import limits
from contract.errors import BadInput
from contract.files import NAME, file_label, files_in, is_file
from contract.shape import Json, replace
from contract.workflow.references import references
from contract.workflow.steps import Step

FIGURE_PIXELS = 1_200_000  # enough for a chart, since the text is sent as text


class Material:
    """What one step shows a model. The text names each picture where it belongs, by its number."""

    def __init__(self, step: Step, scope: Scope) -> None:
        self.pictures: list[Picture] = []
        self._step, self._scope = step, scope
        self._texts: dict[tuple[str, ...], str] = {}  # so that a file which is named twice is sent once

    def render(self, template: str, field: str) -> str:
        with in_field(field):
            return self._with_labelled(render(template, self._scope, escape=self._text))

    def attach(self, attachments: Mapping[str, Json]) -> dict[str, str]:
        texts = {}
        for name, value in attachments.items():
            with in_field(f"attachments.{name}"):
                given = evaluate(value, self._scope)
                if not (given in (None, []) and mode_in(self._scope).allows_absent_values):
                    texts[name] = self._with_labelled(self._text(given))
        return texts

    def _with_labelled(self, text: str) -> str:
        """Adds the files that `join` or an earlier step turned into labels, if they are inputs or this step's own."""
        if "[file " not in text:
            return text
        paths = [("inputs",), *(read.path for read in references(self._step))]
        files = {tuple(file.values()): file for path in paths for file in files_in(find_name(self._scope, *path))}
        lost: list[Json] = [
            {**file} for key, file in files.items() if key not in self._texts and file_label(file) in text
        ]
        return f"{text}\n\n{self._text(lost)}" if lost else text

    def _text(self, value: Json) -> str:
        if is_file(value):
            return self._file_text(value)
        contents = [f"{file_label(file)}\n{self._file_text(file)}" for file in files_in(value)]
        is_only_files = contents and isinstance(value, list) and all(map(is_file, value))
        return "\n\n".join(contents if is_only_files else [text_of(value), *contents])

    def _file_text(self, file: dict[str, str]) -> str:
        if (key := tuple(file.values())) not in self._texts:
            with bad_input_as("bad_input"):
                self._texts[key] = self._read(file)
        return self._texts[key]

    def recall(self, file: dict[str, str]) -> str:
        """Returns what stands for the file of an earlier turn. A picture is shown again, while there is room."""
        key, data = tuple(file.values()), content_of(file)
        if isinstance(data, str) or not media_type(data).startswith("image/"):
            return file_label(file)
        if key not in self._texts:
            self._texts[key] = self._figure(file[NAME], data, 1)
        return self._texts[key]

    def _read(self, file: dict[str, str]) -> str:
        from builder.files.documents.figures import read_with_figures
        from builder.files.plain_text import whole_text

        data, name = content_of(file), file[NAME]
        if isinstance(data, str) or format_of(data, name) not in ("pdf", "picture", "document"):
            return text_of({**file})
        sections, figures = isolated(read_with_figures, data, name)
        if pages := [section.page or 1 for section in sections if section.unread]:
            marks = dict(zip(pages, self._show(name, data, pages, is_paged=len(sections) > 1), strict=True))
            sections = [replace(one, text=marks[one.page or 1]) if one.unread else one for one in sections]
        text = whole_text(sections)
        is_only_pictures = format_of(data, name) == "document" and not any(map(str.isalpha, text))
        for mark, one in figures.items():
            text = text.replace(
                mark, self._show(one.name, one.data, [1])[0] if is_only_pictures else self._figure(*one)
            )
        return text

    def _show(self, name: str, data: bytes, pages: list[int], is_paged: bool = False) -> list[str]:
        """Adds pictures that the model must see, and returns the marks for each page."""
        if sum(not one.is_optional for one in self.pictures) + len(pages) > limits.MODEL_PICTURES:
            raise BadInput(
                f"With {name}, the model would get more than the limit of {limits.MODEL_PICTURES} pictures and scanned"
                " pages. Give it the files one at a time with `for_each`, or their text from `document_text`."
            )
        drawn = zip(pages, isolated_pictures(for_model, data, name, pages), strict=True)
        return [self._add(f"{name}, page {page}" if is_paged else name, pieces) for page, pieces in drawn]

    def _figure(self, name: str, data: bytes, page: int) -> str:
        """Adds a picture that the step can do without. If it is left out, the model and the user are told."""
        if sum(one.is_optional for one in self.pictures) >= limits.MODEL_FIGURES:
            note(
                f"The model saw only {limits.MODEL_FIGURES} of the pictures that are beside a text or in earlier turns."
            )
        else:
            with suppress(BadInput):
                (pieces,) = isolated_pictures(partial(for_model, pixels=FIGURE_PIXELS), data, name, [page])
                return self._add(name, pieces, is_optional=True)
            note(f"The model did not see {name}, which is damaged or of a kind that cannot be read.")
        return f"[a picture that could not be attached: {name}]"

    def _add(self, name: str, pieces: list[tuple[str, bytes]], is_optional: bool = False) -> str:
        first = len(self.pictures) + 1
        self.pictures += [Picture(name, *piece, is_optional) for piece in pieces]
        return " ".join(f"[attached picture {number}: {name}]" for number in range(first, len(self.pictures) + 1))
