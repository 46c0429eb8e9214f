"""Small pictures and sounds."""

import io
import random
import wave

from PIL import Image

from contract.files import file_value


def picture(name="dot.png", side=8, format="PNG"):
    """Noise, so that its size in bytes is about three times its pixels."""
    image = Image.frombytes("RGB", (side, side), random.Random(name).randbytes(3 * side * side))
    image.save(saved := io.BytesIO(), format)
    return file_value(name, saved.getvalue())


def wav(frames=b"\x01\x80" * 800):
    with wave.open(saved := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(frames)
    return saved.getvalue()


def showing():
    """A chat that answers with its input `shown`."""
    return {
        "chat": {},
        "inputs": {"message": {"type": "text"}, "shown": {"type": "any", "required": False}},
        "steps": [
            {"id": "say", "kind": "answer", "text": "Here: {{ inputs.shown }}"},
            {"id": "out", "kind": "output", "values": {"private": "Not for visitors"}},
        ],
        "examples": [{"inputs": {"message": "Hi"}, "expect": {"answer": {"$contains": "Here"}}}],
    }
