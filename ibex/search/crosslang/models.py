"""Models, by their name on Hugging Face or from a folder."""

import os
from collections.abc import Callable
from typing import TypeVar

from ibex.errors import IbexError
from ibex.support.extras import require
from ibex.userfiles import FilePath

Model = TypeVar("Model")


def model_name(model: FilePath) -> str:
    """A folder gets its full path, since it is used again from other working folders."""
    path = os.path.expanduser(model)
    return os.path.abspath(path) if os.path.isdir(path) else os.fspath(model)


def load(name: str, loader: Callable[..., Model]) -> Model:
    """`loader(local_files_only)` is tried offline first, so that a search does not wait for the network."""
    require("multilingual")
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        try:
            return loader(local_files_only=True)
        except (OSError, ValueError, TypeError):
            return loader(local_files_only=False)
    except Exception as error:  # The hub, the file formats and PyTorch each have errors of their own.
        cause = str(error).strip().partition("\n")[0][:300]
        raise IbexError(f"cannot load the model {name}: {cause}") from error
