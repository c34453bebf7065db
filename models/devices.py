"""Where models run, and at what precision."""

import torch


def best_device() -> torch.device:
    """The GPU if there is one, else the CPU. An empty `CUDA_VISIBLE_DEVICES` forces the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16, which needs no loss scaling, on a GPU that has it; full precision elsewhere."""
    enabled = device.type == "cuda" and torch.cuda.is_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)
