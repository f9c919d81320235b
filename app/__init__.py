"""Wakeline: streaming vessel surveillance on AIS."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wakeline.api.functions import case_file, decode, presence, score, train
    from wakeline.api.results import Result
    from wakeline.base.errors import WakelineError
    from wakeline.models.errors import ModelError
    from wakeline.models.model import Model

__all__ = ["Model", "ModelError", "Result", "WakelineError", "case_file", "decode", "presence", "score", "train"]

# Each is imported on first use, because NumPy, Numba and pandas take a second.
_HOMES = {
    **dict.fromkeys(("case_file", "decode", "presence", "score", "train"), "api.functions"),
    **{"Result": "api.results", "Model": "models.model", "ModelError": "models.errors"},
    "WakelineError": "base.errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wakeline' has no attribute {name!r}")
    if not name.endswith("Error"):
        import_module("wakeline.systems").refuse_windows()
    return getattr(import_module(f"wakeline.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
