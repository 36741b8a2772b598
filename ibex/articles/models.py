"""The four models, and their file: plain arrays, so that loading one never runs code."""

import io
import zipfile
import zlib
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np

from ibex.errors import UsageError
from ibex.formats import require_format
from ibex.learning.forest import PARTS, Forest
from ibex.userfiles import FilePath

FORMAT = 2  # Raise it whenever a feature is added, dropped or changes its meaning.
SHIPPED = Path(__file__).with_name("models.npz")
MAX_BYTES = 20_000_000  # Unpacked: over a hundred times the shipped file.


@dataclass(frozen=True)
class Models:
    body: Forest
    title: Forest
    date: Forest
    authors: Forest

    def save(self, path: FilePath) -> None:
        arrays = {
            f"{model.name}.{part}": array
            for model in fields(self)
            for part, array in getattr(self, model.name).arrays().items()
        }
        packed = io.BytesIO()
        np.savez_compressed(packed, format=FORMAT, **arrays)
        Path(path).write_bytes(packed.getvalue())


def load_models(path: FilePath | None = None) -> Models:
    """From a file that `ibex.articles.train` wrote, or else those that come with ibex."""
    return _shipped() if path is None else _read(Path(path))


def is_model_file(path: Path) -> bool:
    """Of any format."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "body.values.npy" in archive.namelist()


@cache
def _shipped() -> Models:
    return _read(SHIPPED)


def _read(path: Path) -> Models:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise UsageError(f"{path}: a model may hold at most {MAX_BYTES:,} bytes")
        with np.load(path, allow_pickle=False) as arrays:
            require_format(path, arrays["format"].item(), FORMAT, "train it again, or upgrade ibex")
            return Models(*(_forest(arrays, model.name) for model in fields(Models)))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror or error}") from error
    except (KeyError, ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise UsageError(f"{path}: not an article model, or a damaged one") from error


def _forest(arrays: np.lib.npyio.NpzFile, name: str) -> Forest:
    return Forest.of_arrays({part: arrays[f"{name}.{part}"] for part in PARTS})
