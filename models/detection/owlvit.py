"""OWL-ViT, split so that a picture and a vocabulary are each encoded once, and meet in one product."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import msgspec
import torch
from PIL.Image import Resampling
from torch import Tensor
from torch.nn.functional import normalize
from torchvision.ops import box_iou
from torchvision.transforms.v2 import functional as transforms
from transformers import AutoTokenizer, OwlViTForObjectDetection
from transformers.image_utils import OPENAI_CLIP_MEAN, OPENAI_CLIP_STD

from kgctl.errors import InputError
from kgctl.models.checkpoints import load_checkpoint, save_checkpoint
from kgctl.models.detection.interface import Objects, Picture
from kgctl.models.detection.selection import Limits, corner_boxes, select_objects
from kgctl.models.devices import best_device, mixed_precision
from kgctl.models.pretrained import load_pretrained
from kgctl.records import normalise

PRETRAINED = "google/owlvit-base-patch32"

_LABEL_PROMPTS = ("{}", "a photo of a {}")
_MAX_TOKENS = 16
_TEXT_BATCH = 128
_TEXT_KIND = "encoded vocabulary"


class Regions(NamedTuple):
    """What the backbone saw in one picture: a row for each of its patches, on the CPU."""

    boxes: Tensor
    """(N, 4) corners, 0..1."""
    features: Tensor
    """(N, feature width)."""
    embeddings: Tensor
    """(N, text width), to be compared with text."""
    shifts: Tensor
    """(N, 1)."""

    def logits(self, texts: Tensor) -> Tensor:
        """(N, len(texts)): how well each text names each region."""
        return self.embeddings @ texts.T + self.shifts

    def of(self, objects: Objects, frame: tuple[int, int], labels: Tensor) -> "Regions":
        """For each object, the region that best fits its box and its encoded label."""
        boxes = torch.tensor([item.box for item in objects]) / torch.tensor(frame * 2)
        # Many patches predict almost the same box, but only one of them was trained to describe it.
        rows = (box_iou(self.boxes, boxes).log() * 8 + self.logits(labels)).argmax(dim=0)
        return Regions(*(part[rows] for part in self))


class OwlVit:
    """The frozen model. `cache` is a folder in which encoded vocabularies outlive the process."""

    def __init__(self, cache: Path | None = None) -> None:
        self._cache = cache
        self._device = best_device()
        self._tokenizer = load_pretrained(AutoTokenizer, PRETRAINED)
        self._model = (
            load_pretrained(OwlViTForObjectDetection, PRETRAINED, use_safetensors=True)
            .to(self._device)
            .eval()
        )
        self._regions: WeakKeyDictionary[Picture, Regions] = WeakKeyDictionary()
        self._labels: dict[str, Tensor] = {}

    def regions(self, pictures: Sequence[Picture]) -> list[Regions]:
        """The backbone runs once for a picture, however many callers ask."""
        if new := [picture for picture in pictures if picture not in self._regions]:
            self._regions.update(zip(new, self._encode_pictures(new), strict=True))
        return [self._regions[picture] for picture in pictures]

    def encode_labels(self, labels: Sequence[str]) -> Tensor:
        """(len(labels), text width)."""
        labels = list(map(normalise, labels))
        if new := [label for label in dict.fromkeys(labels) if label not in self._labels]:
            self._labels.update(zip(new, normalize(self.encode_prompts(new, _LABEL_PROMPTS)), strict=True))
        return torch.stack([self._labels[label] for label in labels])

    def encode_prompts(self, words: Sequence[str], prompts: Sequence[str]) -> Tensor:
        """(len(words), text width): each word's mean embedding over `prompts`."""
        texts = [prompt.format(word) for word in words for prompt in prompts]
        if self._cache is None or len(texts) < _TEXT_BATCH:
            return self._encode_texts(texts).unflatten(0, (len(words), -1)).mean(dim=1)
        path = (
            self._cache
            / f"{hashlib.sha256(msgspec.json.encode([PRETRAINED, words, prompts])).hexdigest()}.safetensors"
        )
        with suppress(InputError):
            return load_checkpoint(path, _TEXT_KIND, str).tensors["words"]
        encoded = self._encode_texts(texts).unflatten(0, (len(words), -1)).mean(dim=1)
        save_checkpoint(path, _TEXT_KIND, {"words": encoded}, PRETRAINED)
        return encoded

    @torch.no_grad()
    def _encode_texts(self, texts: list[str]) -> Tensor:
        # Attention is causal, so padding changes nothing, and texts of like length need little of it.
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        encoded = torch.empty(len(texts), self._model.config.projection_dim)
        for start in range(0, len(texts), _TEXT_BATCH):
            rows = order[start : start + _TEXT_BATCH]
            tokens = self._tokenizer(
                [texts[row] for row in rows],
                padding=True,
                truncation=True,
                max_length=_MAX_TOKENS,
                return_tensors="pt",
            )
            encoded[rows] = self._model.owlvit.get_text_features(
                **tokens.to(self._device)
            ).pooler_output.cpu()
        return normalize(encoded)

    @torch.no_grad()
    def _encode_pictures(self, pictures: Sequence[Picture]) -> list[Regions]:
        side = self._model.config.vision_config.image_size
        pixels = torch.stack(
            [transforms.pil_to_tensor(p.resized((side, side), Resampling.BICUBIC)) for p in pictures]
        )
        pixels = transforms.normalize(pixels.to(self._device) / 255, OPENAI_CLIP_MEAN, OPENAI_CLIP_STD)
        with mixed_precision(self._device):
            grid = self._model.image_embedder(pixels)[0]
        # The heads are small, and half precision would move boxes by whole pixels.
        features = grid.float().flatten(1, 2)
        head = self._model.class_head
        scales = head.elu(head.logit_scale(features)) + 1
        parts = (
            corner_boxes(self._model.box_predictor(features, grid)),
            features,
            normalize(head.dense0(features), dim=-1) * scales,
            head.logit_shift(features) * scales,
        )
        return [Regions(*rows) for rows in zip(*(part.cpu() for part in parts), strict=True)]


class OpenVocabularyDetector:
    """Finds any `labels`, with `priors` added to their logits. Detectors that share an `OwlVit` share its work."""

    def __init__(
        self, model: OwlVit, labels: Sequence[str], limits: Limits, priors: Mapping[str, float]
    ) -> None:
        self._model = model
        self._labels = labels
        self._encoded = model.encode_labels(labels)
        self._priors = torch.tensor([priors.get(label, 0.0) for label in labels])
        self._limits = limits

    def detect(self, pictures: Sequence[Picture]) -> list[Objects]:
        return list(map(self._select, pictures, self._model.regions(pictures)))

    def _select(self, picture: Picture, regions: Regions) -> Objects:
        scores = (regions.logits(self._encoded) + self._priors).sigmoid()
        return select_objects(regions.boxes, scores, self._labels, picture.frame, self._limits)
