"""From folders of labelled pages to a model file."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ibex.articles.models import is_model_file, load_models
from ibex.articles.training.examples import read_examples
from ibex.errors import IbexError, UsageError
from ibex.support.display import printable
from ibex.support.extras import require
from ibex.userfiles import FilePath


@dataclass(frozen=True)
class TrainSummary:
    pages: int
    path: str
    exit_code = 0

    def __str__(self) -> str:
        return printable(
            f"Trained on {self.pages:,} {'page' if self.pages == 1 else 'pages'}, and wrote {self.path}"
        )


def train(
    folders: FilePath | Iterable[FilePath], *, model: FilePath, from_scratch: bool = False
) -> TrainSummary:
    """Fit the models to folders that each hold `labels.jsonl` and `crawl/`, and write the file `model`."""
    require("train")
    from ibex.articles.training.fit import fit_models

    path = Path(model)
    if path.exists() and not is_model_file(path):
        raise UsageError(
            f"{path}: exists and is not an article model, so it is left alone; choose another name"
        )
    listed = [folders] if isinstance(folders, str | os.PathLike) else folders
    examples = [example for folder in listed for example in read_examples(Path(folder))]
    models = fit_models(examples, None if from_scratch else load_models())
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        models.save(path)
    except OSError as error:
        raise IbexError(f"{path}: cannot write the model: {error.strerror}") from error
    return TrainSummary(len(examples), str(path))
