"""Recognises the text of scanned pages, on this machine. It runs only in a worker."""

import cmath
import os
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain, groupby
from pathlib import Path
from statistics import fmean, median
from typing import TYPE_CHECKING, Any, NamedTuple

from builder.files.pictures import page_images

if TYPE_CHECKING:
    from PIL.Image import Image

PIXELS = 3_900_000  # an A4 page at 200 dots to the inch
LEGIBLE, SURE = 0.5, 0.9  # of the recogniser's confidence
PROSE_WIDTH = 9  # A line of prose is at least this many times as wide as it is high.
PROSE_LINES = 4


class _Phrase(NamedTuple):
    """A stretch of one line. Its place is measured as if the page lay straight."""

    left: float
    right: float
    middle: float
    height: float
    corners: Sequence[complex] = ()  # in the image, clockwise from the top left
    text: str = ""
    confidence: float = 0


def recognise(data: bytes, name: str, pages: Sequence[int]) -> list[list[str]]:
    """Returns the lines of each page, in reading order."""
    images = page_images(data, name, pages, PIXELS)
    return [list(_lines([one for one in _upright_phrases(image) if one.confidence >= LEGIBLE])) for image in images]


@cache
def _engine() -> Any:
    # OpenCV would start a thread, with its memory, for every core.
    os.environ |= {"OPENCV_FOR_THREADS_NUM": "1", "ORT_DISABLE_TELEMETRY": "1"}
    import rapidocr

    models = Path(rapidocr.__file__).with_name("models")  # Given their paths, it never downloads one.
    settings = {
        "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
        "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        "Global.use_cls": False,  # It turns single lines, and some wrongly. The whole page is turned instead.
        "Global.max_side_len": 20_000,
        "Global.use_vertical_padding": False,  # This and the next would enlarge a narrow strip a hundredfold.
        "Det.limit_side_len": 64,
        "Det.unclip_ratio": 2.0,  # With less room around a line, or with lines in batches, words run together.
        "Rec.rec_batch_num": 1,
    }
    return rapidocr.RapidOCR(params=settings)


def _upright_phrases(image: "Image") -> list[_Phrase]:
    """Turns the page until its text runs across and reads well."""
    boxes = _detect(image)
    if 2 * sum(abs(d - a) > 1.5 * abs(b - a) for a, b, _, d in boxes) > len(boxes):
        boxes = _detect(image := image.rotate(90, expand=True))
    if not boxes:
        return []
    if _confidence(phrases := _read(image, boxes)) >= SURE:
        return phrases
    turned = [[complex(*image.size) - corner for corner in (c, d, a, b)] for a, b, c, d in boxes]
    return max(phrases, _read(image.rotate(180), turned), key=_confidence)


def _confidence(phrases: list[_Phrase]) -> float:
    return fmean(one.confidence for one in phrases)


def _detect(image: "Image") -> list[list[complex]]:
    """Returns the corners of each stretch of text, as complex numbers, which are simple to turn."""
    boxes = _engine()(image, use_rec=False).boxes
    return [] if boxes is None else [[complex(x, y) for x, y in box] for box in boxes]


def _read(image: "Image", boxes: list[list[complex]]) -> list[_Phrase]:
    import numpy
    from rapidocr.utils.process_img import get_rotate_crop_image

    turn = cmath.rect(1, -cmath.phase(sum((b - a) * abs(b - a) for a, b, _, _ in boxes)))
    placed = [
        _Phrase((a * turn).real, (b * turn).real, ((a + c) * turn).imag / 2, abs(d - a), (a, b, c, d))
        for a, b, c, d in boxes
    ]
    phrases = [one for row in _rows(placed) for one in _joined(row)]
    pixels = numpy.array(image)[:, :, ::-1].copy()  # OpenCV puts blue first.
    corners = numpy.array([[(at.real, at.imag) for at in one.corners] for one in phrases], "float32")
    found = _engine().recognize_txt([get_rotate_crop_image(pixels, box) for box in corners])
    read = zip(phrases, found.txts, found.scores, strict=True)
    return [one._replace(text=text.strip(), confidence=confidence) for one, text, confidence in read]


def _joined(row: list[_Phrase]) -> Iterator[_Phrase]:
    """Joins neighbours that overlap, since a letter that is in both would be read twice."""
    last = row[0]
    for one in row[1:]:
        if one.left >= last.right:
            yield last
            last = one
        elif one.right > last.right:
            last = last._replace(right=one.right, corners=(last.corners[0], *one.corners[1:3], last.corners[3]))
    yield last


def _lines(phrases: list[_Phrase]) -> Iterator[str]:
    """Reads across, as a receipt or a table is read, but columns of prose one after the other."""
    rows = _rows(phrases)
    for gutter in sorted(one.left - one.height / 3 for one in phrases if _is_prose([one], 1)):
        done = 0
        for is_crossed, group in groupby(rows, partial(_crosses, gutter)):
            block = list(group)
            left = [one for row in block for one in row if one.left < gutter]
            right = [one for row in block for one in row if one.left >= gutter]
            if not is_crossed and _is_prose(left, PROSE_LINES) and _is_prose(right, PROSE_LINES):
                above, below = chain(*rows[:done]), chain(*rows[done + len(block) :])
                for part in (above, left, right, below):
                    yield from _lines(list(part))
                return
            done += len(block)
    for row in rows:
        yield " ".join(one.text for one in row)


def _rows(phrases: list[_Phrase]) -> list[list[_Phrase]]:
    rows: list[list[_Phrase]] = []
    for one in sorted(phrases, key=lambda one: one.middle):
        if rows and one.middle - median(other.middle for other in rows[-1]) < min(one.height, rows[-1][0].height) / 2:
            rows[-1].append(one)
        else:
            rows.append([one])
    return [sorted(row, key=lambda one: one.left) for row in rows]


def _crosses(gutter: float, row: list[_Phrase]) -> bool:
    return any(one.left < gutter < one.right for one in row)


def _is_prose(phrases: list[_Phrase], lines: int) -> bool:
    wide = sum(one.right - one.left > PROSE_WIDTH * one.height for one in phrases)
    return wide >= max(lines, 0.6 * len(phrases))
