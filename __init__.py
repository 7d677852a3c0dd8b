"""See how spoofed speech differs from real speech. Error rates are in percent, and a higher score means bona fide.

>>> import spoofmap
>>> result = spoofmap.evaluate("demo:studio", "paper-reduced", gender="female")
>>> result.eer < 20
True
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spoofmap.core.detection import preset, save
    from spoofmap.core.diffusion.estimator import DiffusionMap
    from spoofmap.core.errors import SpoofmapError
    from spoofmap.core.notebook.calls import evaluate, load, metrics, open_corpus, score, train
    from spoofmap.core.notebook.result import Result
    from spoofmap.core.notebook.transformer import BankTransformer

__version__ = "0.2.0"
__all__ = [
    "BankTransformer", "DiffusionMap", "Result", "SpoofmapError", "evaluate", "load", "metrics", "open_corpus",
    "preset", "save", "score", "train",
]  # fmt: skip

_HOMES = {
    "BankTransformer": "notebook.transformer",
    "DiffusionMap": "diffusion.estimator",
    "Result": "notebook.result",
    "SpoofmapError": "errors",
    "preset": "detection",
    "save": "detection",
}


def __getattr__(name: str) -> Any:
    """Each is imported when it is first used, so that `import spoofmap` and `--help` stay instant."""
    if name not in __all__:
        raise AttributeError(f"module 'spoofmap' has no attribute {name!r}")
    return getattr(import_module(f"spoofmap.core.{_HOMES.get(name, 'notebook.calls')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
