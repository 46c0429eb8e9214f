"""Decodes pictures and draws the pages of PDFs. It runs only in a worker."""

import io
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, cast

from builder.files.formats import format_of, reading
from contract import limits
from contract.errors import BadInput

if TYPE_CHECKING:
    from PIL.Image import Image

FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF", "HEIF")
MODEL_SIDE = 2000  # pixels; providers refuse more, or scale it down
MODEL_PNG_BYTES = 500_000  # A larger picture is a photo or a scan, which JPEG suits.
ICON_PIXELS = 64 * 64
FINEST_SCALE = 300 / 72  # pixels to a point of a PDF
TALLEST = 2.5  # times its width


@contextmanager
def opened(data: bytes, name: str) -> Iterator["Image"]:
    import pi_heif
    from PIL import Image

    pi_heif.register_heif_opener()
    Image.MAX_IMAGE_PIXELS = limits.PICTURE_PIXELS // 2  # Pillow refuses twice this.
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            yield image
    except Image.DecompressionBombError:
        raise BadInput(f"{name} has more than the limit of {limits.PICTURE_PIXELS:,} pixels. Scale it down.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):
        raise BadInput(
            f"{name} is damaged, or a kind of picture that cannot be read. Save it as PNG or JPEG."
        ) from None


@contextmanager
def opened_pdf(data: bytes, name: str) -> Iterator[Any]:
    import pypdfium2

    with reading(name), pypdfium2.PdfDocument(data) as document:
        document.init_forms()  # Otherwise what is filled in is not drawn.
        yield document


def encoded(image: "Image", format: str, **options: Any) -> bytes:
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def page_count(data: bytes, name: str) -> int:
    """Only a TIFF's frames are pages. In other formats they are an animation, or previews."""
    with opened(data, name) as image:
        return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


def is_icon(data: bytes) -> bool:
    with suppress(BadInput), opened(data, "") as image:
        return image.width * image.height <= ICON_PIXELS
    return False


def page_images(data: bytes, name: str, pages: Sequence[int], pixels: int) -> Iterator["Image"]:
    """Yields these pages of a PDF or a picture as RGB, with about that many pixels at most."""
    if format_of(data, name) == "picture":
        with opened(data, name) as image:
            for page in pages:
                if image.format == "TIFF":
                    image.seek(page - 1)
                yield _on_paper(upright(image, pixels))
        return
    with opened_pdf(data, name) as document:
        for page in pages:
            drawn = document[page - 1]
            scale = min(math.sqrt(pixels / math.prod(drawn.get_size())), FINEST_SCALE)
            yield drawn.render(scale=scale).to_pil().convert("RGB")


def upright(image: "Image", pixels: int) -> "Image":
    """Returns it as RGB or RGBA, turned as the camera was held, and without metadata such as where that was."""
    from PIL import ImageOps

    scale = min(1, math.sqrt(pixels / (image.width * image.height)))
    image.draft(None, (math.ceil(image.width * scale), math.ceil(image.height * scale)))
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):  # Converting would clip every value above 255 to white.
        image = image.convert("F")
        factor = 255 / (cast(float, image.getextrema()[1]) or 1)
        image = image.point(lambda value: value * factor).convert("L")
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    scale = math.sqrt(pixels / (image.width * image.height))
    image.thumbnail((math.ceil(image.width * scale), math.ceil(image.height * scale)))
    image.info.clear()
    return image


def _on_paper(image: "Image") -> "Image":
    """Fills what is transparent with white, or with dark grey behind a picture that is all nearly white."""
    from PIL import Image, ImageStat

    if image.mode == "RGB":
        return image
    alpha = image.getchannel("A")
    darkest = ImageStat.Stat(image.convert("L"), alpha).extrema[0][0]
    paper = Image.new("RGB", image.size, "#333" if darkest > 200 else "white")
    paper.paste(image, mask=alpha)
    return paper


def for_model(
    data: bytes, name: str, pages: Sequence[int], pixels: int = 3 * MODEL_SIDE**2
) -> list[list[tuple[str, bytes]]]:
    """Returns each page's pictures, with their media types. A long receipt is cut up, so that it stays legible."""
    return [list(map(_png_or_jpeg, _pieces(image))) for image in page_images(data, name, pages, pixels)]


def _pieces(image: "Image") -> Iterator["Image"]:
    pieces = math.ceil(image.height / max(TALLEST * image.width, MODEL_SIDE))
    height, overlap = math.ceil(image.height / pieces), image.width // 20
    for top in range(0, image.height, height):
        piece = image.crop((0, max(0, top - overlap), image.width, min(top + height, image.height)))
        piece.thumbnail((MODEL_SIDE, MODEL_SIDE))
        yield piece


def _png_or_jpeg(image: "Image") -> tuple[str, bytes]:
    png = encoded(image, "PNG", compress_level=3)
    return ("image/png", png) if len(png) <= MODEL_PNG_BYTES else ("image/jpeg", encoded(image, "JPEG", quality=85))
