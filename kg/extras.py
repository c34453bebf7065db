"""One line, not a traceback, when a feature's optional packages are not installed."""

from importlib.util import find_spec
from typing import Literal

from kgctl.errors import KgctlError

_MODELS = ("torch", "torchvision", "transformers", "safetensors", "timm")
_MODULES = {"models": _MODELS, "dgl": (*_MODELS, "dgl"), "py2neo": ("py2neo",)}


def require(extra: Literal["models", "dgl", "py2neo"]) -> None:
    """Call this before importing a module that needs `extra`. It imports nothing itself."""
    if not all(find_spec(module) for module in _MODULES[extra]):
        raise KgctlError(f"this needs the {extra} extra; in kgctl's folder, run: pip install '.[{extra}]'")
