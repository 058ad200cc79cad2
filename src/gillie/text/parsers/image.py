"""An image, upright and small enough for every provider to take."""

import base64
import io

from PIL import Image, ImageOps

from gillie.core.errors import ToolError

LONGEST_SIDE = 1_568
LARGEST = 1_000_000  # bytes; an image is sent again with every request, and kept in the journal
MOST_PIXELS = 100_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP", "AVIF")


def read(data: bytes) -> tuple[str, dict[str, str]]:
    """A line about the image, and the image with none of its metadata."""
    Image.MAX_IMAGE_PIXELS = None  # checked below, once a JPEG has been told to decode at a smaller size
    source = Image.open(io.BytesIO(data), formats=_FORMATS)
    width, height = source.size
    source.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
    if source.width * source.height > MOST_PIXELS:
        raise ToolError(f"has {width} x {height} pixels, too many to read. Ask for a smaller copy.")
    frames = 1 if source.format == "MPO" else getattr(source, "n_frames", 1)
    image = _in_colour(ImageOps.exif_transpose(source))
    if (image.width > image.height) != (width > height):
        width, height = height, width
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    media_type, encoded = _encode(image, photo=source.format in ("JPEG", "MPO"))
    text = f"an image of {width} x {height} pixels"
    if image.size != (width, height):
        text += f", shown at {image.width} x {image.height}"
    text += f". This is the first of {frames} frames." if frames > 1 else "."
    return text, {"media_type": media_type, "data": base64.b64encode(encoded).decode()}


def converted(data: bytes, form: str, side: int) -> bytes:
    """What needs no change keeps its bytes, and with them its maker's mark of where it came from."""
    source = Image.open(io.BytesIO(data), formats=_FORMATS)
    source.load()
    if source.format == form and not side:
        return data
    image = ImageOps.exif_transpose(source)
    image = image.convert("RGBA") if image.has_transparency_data and form != "JPEG" else _in_colour(image)
    image = ImageOps.fit(image, (side, side)) if side else image
    image.info.clear()
    image.save(buffer := io.BytesIO(), form, quality=92)
    return buffer.getvalue()


def _in_colour(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16 bits of grey, which converting would clip to white
        image = image.convert("I").point(lambda value: value * (1 / 257))
    if image.has_transparency_data:
        # Providers put different colours behind what is transparent, and black text vanishes on some.
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image = image.convert("RGB")
    image.info.clear()
    return image


def _encode(image: Image.Image, photo: bool) -> tuple[str, bytes]:
    """PNG keeps the text of a screenshot sharp. What does not fit that way becomes a JPEG."""
    attempts = [("png", 0)] * (not photo) + [("jpeg", quality) for quality in (85, 70, 50, 30, 10)]
    for kind, quality in attempts:
        image.save(buffer := io.BytesIO(), kind, quality=quality)
        if buffer.tell() <= LARGEST:
            break
    return f"image/{kind}", buffer.getvalue()
