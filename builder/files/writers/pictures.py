"""Prepares pictures for documents."""

import base64
import io
from dataclasses import dataclass

from builder.files.pictures import opened, upright
from builder.files.writers import draw

PIXELS = 4_000_000  # about 300 to the inch across a page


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
    if data.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<") and b"<svg" in data:
        data = draw("svg", data.decode(errors="replace"))
    with opened(data, name) as given:
        format = "jpeg" if given.format in ("JPEG", "MPO", "HEIF") and not given.has_transparency_data else "png"
        image = upright(given, PIXELS)
    image.save(file := io.BytesIO(), format, quality=90)
    return Picture(file.getvalue(), format, *image.size)
