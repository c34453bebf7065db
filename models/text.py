"""The frozen sentence encoder behind labels, captions and queries."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import AutoModel, AutoTokenizer

from kgctl.models.devices import best_device
from kgctl.models.pretrained import load_pretrained

DEFAULT_TEXT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_MAX_TOKENS = 256


class TextEncoder:
    """Mean-pooled, unit-length embeddings, as Sentence-BERT makes them."""

    def __init__(self, name: str = DEFAULT_TEXT_MODEL, device: torch.device | None = None) -> None:
        self.name = name
        self._device = device or best_device()
        self._tokenizer = load_pretrained(AutoTokenizer, name)
        self._model = load_pretrained(AutoModel, name, use_safetensors=True).to(self._device).eval()
        self.width: int = self._model.config.hidden_size

    @torch.no_grad()
    def encode(self, texts: Sequence[str], batch_size: int = 128) -> Tensor:
        """(len(texts), width) on the CPU. Each distinct text is encoded once."""
        # Texts of like length share a batch, so that little of it is padding.
        distinct = sorted(dict.fromkeys(texts), key=len)
        vectors = torch.empty(len(distinct), self.width)
        for start in range(0, len(distinct), batch_size):
            vectors[start : start + batch_size] = self._encode_batch(distinct[start : start + batch_size])
        row = {text: position for position, text in enumerate(distinct)}
        return vectors[[row[text] for text in texts]]

    def _encode_batch(self, texts: list[str]) -> Tensor:
        tokens = self._tokenizer(
            texts, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt"
        ).to(self._device)
        states = self._model(**tokens).last_hidden_state
        return normalize((states * tokens["attention_mask"].unsqueeze(-1)).sum(1), dim=-1)
