"""Whether the `train` extra is installed, found without importing it."""

from importlib.util import find_spec

from wakeline.models.errors import ModelError

HOW_TO_INSTALL = "install the train extra, as with `pip install '.[train]'` in a clone of Wakeline"


def can_train() -> bool:
    return all(map(find_spec, ("torch", "pgmpy", "sklearn")))


def check_training_libraries() -> None:
    if not can_train():
        raise ModelError(
            f"training needs PyTorch, pgmpy and scikit-learn, which come with wakeline[train]: {HOW_TO_INSTALL}"
        )
