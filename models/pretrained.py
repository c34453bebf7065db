"""Loading of pretrained transformers, from the Hugging Face hub or a folder."""

from typing import Any

from transformers.utils import logging

from kgctl.errors import InputError


def load_pretrained(loader: Any, name: str, **options: Any) -> Any:
    """`loader.from_pretrained(name)`, without its chatter and with a one-line error."""
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return loader.from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the model {name}: {str(error).splitlines()[0]}") from error
