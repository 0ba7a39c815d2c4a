"""A folder of images, one subfolder a class, read as hue histograms."""

import warnings
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from evo.data.limits import check_pixels, check_shape
from evo.data.table import Table, listing
from evo.errors import InputError

N_BINS = 360
SUFFIXES = {".bmp", ".gif", ".jpeg", ".jpg", ".png", ".ppm", ".tif", ".tiff", ".webp"}
PIXELS_AT_ONCE = 1_000_000


def hue_histogram(image: str | PathLike[str] | Image.Image | np.ndarray) -> np.ndarray:
    """Count an image's pixels in 360 bins of HSV hue.

    The bins span the image's own range of hues, as `numpy.histogram`'s do by default.

    Parameters
    ----------
    image : path, PIL image, or array of shape (height, width, 3 or 4)
        An array holds RGB as integers from 0 to 255 or floats from 0 to 1. Alpha is ignored.

    Returns
    -------
    ndarray of shape (360,)

    Examples
    --------
    >>> red_green_blue = np.array([[[255, 0, 0], [0, 255, 0], [0, 0, 255]]])
    >>> hue_histogram(red_green_blue).nonzero()[0].tolist()
    [0, 180, 359]
    """
    from matplotlib.colors import rgb_to_hsv

    if isinstance(image, str | PathLike):
        quiet = warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning)
        with quiet, Image.open(image) as opened:
            check_pixels(opened.width * opened.height)
            return hue_histogram(opened)
    rgb = np.asarray(image.convert("RGB") if isinstance(image, Image.Image) else image)
    if rgb.ndim != 3 or rgb.shape[2] not in (3, 4) or not rgb.size:
        raise InputError(f"an image must have the shape (height, width, 3 or 4), not {rgb.shape}")
    pixels = rgb[..., :3].reshape(-1, 3)
    scale = 1 / 255 if pixels.max() > 1 else 1.0
    hue = np.empty(len(pixels))
    for start in range(0, len(pixels), PIXELS_AT_ONCE):
        part = slice(start, start + PIXELS_AT_ONCE)
        hue[part] = rgb_to_hsv(pixels[part] * scale)[:, 0]
    return np.histogram(hue, N_BINS)[0]


def read_images(folder: Path) -> Table:
    """One row an image: hue_0 to hue_359, its `file`, and its subfolder as the `class`."""
    paths = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    paths = [p for p in paths if not any(part.startswith((".", "__MACOSX")) for part in p.parts)]
    images = [path for path in paths if path.suffix.lower() in SUFFIXES]
    if not images:
        raise InputError(
            "the folder has no images. It needs one subfolder of images for each class"
        )
    check_shape(len(images), N_BINS)
    histograms = np.empty((len(images), N_BINS))
    for row, path in enumerate(images):
        try:
            histograms[row] = hue_histogram(folder / path)
        except (OSError, ValueError, Image.DecompressionBombError) as error:
            raise InputError(f"cannot read the image {path}: {error}") from error

    frame = pd.DataFrame(histograms, columns=[f"hue_{n}" for n in range(N_BINS)])
    frame["file"] = [path.as_posix() for path in images]
    frame["class"] = [path.parts[0] if len(path.parts) > 1 else None for path in images]
    frame.index += 1
    notes = []
    if others := [path for path in paths if path.suffix.lower() not in SUFFIXES]:
        notes.append(f"Left out as not images: {listing(others, 3)}.")
    if nested := sorted({path.parent for path in images if len(path.parts) > 2}):
        notes.append(f"The class is the top subfolder, also for images in {listing(nested, 3)}.")
    ignored = {"file": "the image's file name"}
    return Table(
        frame,
        "image",
        notes=notes,
        target="class",
        categorical={"class"},
        literal={"class"},
        ignored=ignored,
    )
