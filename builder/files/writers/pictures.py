"""Prepares pictures for documents."""

from dataclasses import dataclass

from builder.files.formats import data_url
from builder.files.pictures import encoded, opened, upright
from builder.files.writers import draw

PIXELS = 4_000_000  # about 300 to the inch across a page


@dataclass(frozen=True)
class DocumentPicture:
    data: bytes
    format: str  # png or jpeg
    width: int
    height: int

    def data_url(self) -> str:
        return data_url(f"image/{self.format}", self.data)

    def size_within(self, width: float, height: float) -> tuple[float, float]:
        """Returns its size in points: as a screen shows it, or smaller if it must be."""
        scale = min(0.75, width / self.width, height / self.height)
        return self.width * scale, self.height * scale


def load_picture(data: bytes, name: str) -> DocumentPicture:
    """Returns any picture as an upright PNG or JPEG, without its metadata, such as where a photo was taken."""
    if data.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<") and b"<svg" in data:
        data = draw("svg", data.decode(errors="replace"))
    with opened(data, name) as given:
        format = "jpeg" if given.format in ("JPEG", "MPO", "HEIF") and not given.has_transparency_data else "png"
        image = upright(given, PIXELS)
    return DocumentPicture(encoded(image, format, quality=90), format, *image.size)
