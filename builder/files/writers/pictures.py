"""Prepares pictures for documents."""

import base64
import io
from dataclasses import dataclass

from builder.files.writers import draw
from contract.errors import BadInput

LONGEST_SIDE = 2400  # pixels, which is 300 to the inch across a page


@dataclass(frozen=True)
class Picture:
    data: bytes
    format: str  # png or jpeg
    width: int
    height: int

    def data_url(self) -> str:
        return f"data:image/{self.format};base64,{base64.b64encode(self.data).decode()}"

    def size_within(self, width: float, height: float) -> tuple[float, float]:
        """Returns its size in points: as a screen shows it, or smaller if it must be."""
        scale = min(0.75, width / self.width, height / self.height)
        return self.width * scale, self.height * scale


def load_picture(data: bytes, name: str) -> Picture:
    """Returns any picture as an upright PNG or JPEG, without its metadata, such as where a photo was taken."""
    from PIL import Image, ImageOps

    if data.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<") and b"<svg" in data:
        data = draw("svg", data.decode(errors="replace"))
    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")) as opened:
            format = "jpeg" if opened.format in ("JPEG", "MPO") else "png"
            opened.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            image = ImageOps.exif_transpose(opened).convert("RGBA" if opened.has_transparency_data else "RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise BadInput(f"{name} is not a picture that can be read. Use PNG, JPEG, GIF, WebP or SVG.") from None
    image.info.clear()
    image.save(file := io.BytesIO(), format, quality=90)
    return Picture(file.getvalue(), format, *image.size)
