"""Pictures as sources: each is one column, with a sample for every colour of every pixel."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from pmfviz.arrays import Array
from pmfviz.errors import InputError, LimitError
from pmfviz.io.files import open_file, package_folder

MAX_PICTURES = 6
MAX_PIXELS = 80_000_000
LONGEST_SIDE = 640
FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP")
PHOTOGRAPH_CREDIT = (
    "Photographs from Flickr, as shipped with scikit-learn, under "
    "[CC BY 2.0](https://creativecommons.org/licenses/by/2.0/): "
    "[china.jpg](https://www.flickr.com/photos/danielbuechele/6061409035/) by danielbuechele and "
    "[flower.jpg](https://www.flickr.com/photos/vultilion/6056698931/) from vultilion's stream "
    "(scikit-learn credits both to danielbuechele). Shown mixed and unmixed."
)


@dataclass(frozen=True, eq=False)
class Pictures:
    values: Array  # in [0, 1]
    shape: tuple[int, int, int]


def photographs() -> Pictures:
    """The two that scikit-learn ships, read without the second it takes to import it."""
    folder = package_folder("sklearn") / "datasets" / "images"
    return read_pictures([folder / "china.jpg", folder / "flower.jpg"])


def read_pictures(sources: Sequence[Any]) -> Pictures:
    """All are cropped and scaled to the first one's shape, at most `LONGEST_SIDE` across."""
    if not 2 <= len(sources) <= MAX_PICTURES:
        refusal = LimitError if len(sources) > MAX_PICTURES else InputError
        raise refusal(f"Give 2 to {MAX_PICTURES} pictures, not {len(sources)}.")
    images = [_read_picture(source) for source in sources]
    images[0].thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    stack = np.stack([np.asarray(ImageOps.fit(image, images[0].size)) for image in images], axis=-1)
    return Pictures(stack.reshape(-1, len(images)) / 255, stack.shape[:3])


def as_picture(column: Array, shape: tuple[int, int, int]) -> np.ndarray:
    """One column as 8-bit pixels, stretched from black to white."""
    stretched = (column - column.min()) / (np.ptp(column) or 1)
    return (255 * stretched).round().astype(np.uint8).reshape(shape)


def _read_picture(source: Any) -> Image.Image:
    file = open_file(source)
    try:
        image: Image.Image = Image.open(BytesIO(file.content), formats=FORMATS)
        if image.width * image.height > MAX_PIXELS:
            raise LimitError(f"{file.name} has more than {MAX_PIXELS:,} pixels.")
        image.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
        image = ImageOps.exif_transpose(image)
        return _as_seen(image)
    except LimitError:
        raise
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = (
            "its format is unknown" if isinstance(error, Image.UnidentifiedImageError) else error
        )
        raise InputError(f"{file.name} cannot be read as a picture: {cause}.") from None


def _as_seen(image: Image.Image) -> Image.Image:
    """In 8-bit colour, as on a white page."""
    if image.mode.startswith(("I", "F")):
        # Conversion would clip deep grey values at 255. Pixels without a value are black.
        deep = np.nan_to_num(np.asarray(image, dtype=np.float64), posinf=0, neginf=0)
        image = Image.fromarray((255 * deep / (deep.max() or 1)).clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        page = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(page, image.convert("RGBA"))
    return image.convert("RGB")
