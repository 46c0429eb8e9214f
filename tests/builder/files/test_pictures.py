import io
import struct
import zlib
from pathlib import Path

import pytest
from PIL import Image

from builder.files.formats import format_of
from builder.files.pictures import MODEL_SIDE, for_model, page_count
from contract.errors import BadInput
from tests.support.documents import picture, saved_as

ORIENTATION, GPS = 0x0112, 0x8825


def shown(data, pages=(1,)):
    return [Image.open(io.BytesIO(piece)) for page in for_model(data, "a", pages) for _, piece in page]


def test_a_photo_is_turned_upright_and_loses_its_location():
    exif = Image.Exif()
    exif[ORIENTATION], exif.get_ifd(GPS)[1] = 6, "N"
    (image,) = shown(saved_as(picture(size=(300, 200)), "JPEG", exif=exif, comment="at home"))
    assert (image.size, dict(image.getexif()), "comment" in image.info) == ((200, 300), {}, False)


@pytest.mark.parametrize(
    ("mode", "format"),
    [("CMYK", "JPEG"), ("1", "TIFF"), ("L", "BMP"), ("P", "GIF"), ("RGB", "WEBP"), ("LA", "PNG"), ("RGB", "AVIF")],
)
def test_every_usual_kind_keeps_its_ink_and_its_paper(mode, format):
    data = saved_as(picture("Hello").convert(mode), format)
    (image,) = shown(data)
    darkest, lightest = image.convert("L").getextrema()
    assert (format_of(data, "a"), image.mode, darkest < 60, lightest > 240) == ("picture", "RGB", True, True)


def test_a_heic_photo_is_turned_once():
    (image,) = shown(Path(__file__).with_name("photo.heic").read_bytes())
    assert (image.size, dict(image.getexif())) == ((256, 96), {})


def test_sixteen_bits_are_scaled_and_not_clipped():
    image = Image.new("I;16", (4, 4), 60_000)
    image.putpixel((0, 0), 6_000)
    assert shown(saved_as(image))[0].convert("L").getextrema() == pytest.approx((25, 255), abs=1)


@pytest.mark.parametrize("ink", ["black", "white"])
def test_ink_on_a_transparent_picture_stays_visible(ink):
    (image,) = shown(saved_as(picture("Hello", mode="RGBA", ink=ink, paper=(0, 0, 0, 0))))
    darkest, lightest = image.convert("L").getextrema()
    assert lightest - darkest > 150


def test_a_large_photo_is_scaled_down_and_a_long_receipt_is_cut_up():
    assert [image.size for image in shown(saved_as(picture(size=(4000, 3000)), "JPEG"))] == [(MODEL_SIDE, 1500)]
    assert [image.width for image in shown(saved_as(picture(size=(300, 5000))))] == [300] * 3


@pytest.mark.parametrize(("format", "pages"), [("TIFF", 2), ("GIF", 1)])
def test_only_the_frames_of_a_tiff_are_pages(format, pages):
    data = saved_as(picture("One"), format, save_all=True, append_images=[picture("Two", size=(90, 60))])
    assert page_count(data, "a") == pages
    assert [image.size for image in shown(data, range(1, pages + 1))] == [(520, 150), (90, 60)][:pages]


def test_a_decompression_bomb_is_refused_from_its_header():
    data = bytearray(saved_as(picture(size=(1, 1))))
    data[16:24] = struct.pack(">II", 50_000, 50_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(BadInput, match="a has more than the limit of 210,000,000 pixels"):
        shown(bytes(data))


def test_a_picture_that_is_cut_short_is_refused():
    with pytest.raises(BadInput, match="a is damaged"):
        shown(saved_as(picture("Hello"), "JPEG")[:1200])


@pytest.mark.parametrize("text", [b"BMW,320\n", b"GIF sizes\n", b"ID3,name\n"])
def test_text_that_begins_as_a_picture_does_is_text(text):
    assert format_of(text, "a.csv") == "text"
