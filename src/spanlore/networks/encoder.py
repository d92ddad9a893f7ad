"""Pretrained encoders and their devices. The quirks of transformers end here."""

import json
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import torch
from tokenizers import Tokenizer, pre_tokenizers
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from spanlore.errors import SpanloreError, first_line

# These keys name code to fetch or paths on the training machine, so they are never stored or read.
_DROPPED_KEYS = ("auto_map", "attn_implementation", "experts_implementation", "name_or_path")
_GPU_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Encoder(nn.Module):
    """Piece ids [batch, pieces] to vectors [batch, pieces, size]."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        if getattr(model, "pooler", None) is not None:
            model.pooler = None
        self.model = model
        self.size: int = model.config.hidden_size
        self.padding: int = model.config.pad_token_id or 0

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "Encoder":
        """An encoder of the right shape, with weights still to be loaded."""
        with quietly():
            settings = AutoConfig.for_model(**_plain(config))
            return cls(AutoModel.from_config(settings, trust_remote_code=False).float())

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        with attention_kernels(ids.device):
            vectors: Tensor = self.model(input_ids=ids, attention_mask=mask).last_hidden_state
        return vectors

    @property
    def config(self) -> dict[str, Any]:
        return _plain(json.loads(self.model.config.to_json_string(use_diff=False)))

    @property
    def max_pieces(self) -> int:
        """RoBERTa's family counts positions from after the padding id, and so has fewer."""
        reserved = getattr(getattr(self.model, "embeddings", None), "padding_idx", -1) + 1
        return int(getattr(self.model.config, "max_position_embeddings", 512) - reserved)

    @property
    def embeddings(self) -> nn.Embedding:
        table: nn.Embedding = self.model.get_input_embeddings()
        return table

    def disable_attention_dropout(self) -> None:
        """Turn off dropout of attention weights. On a CPU it rules out the fused kernel."""
        for module in self.modules():
            if type(module).__name__.endswith("Attention"):
                if isinstance(dropout := getattr(module, "dropout", None), nn.Dropout):
                    dropout.p = 0.0
                if hasattr(module, "attention_dropout"):  # ModernBERT keeps a number.
                    vars(module)["attention_dropout"] = 0.0

    def unfuse_attention(self) -> None:
        """For training in bf16 on a CPU, where the fused kernel's backward pass is far slower."""
        self.model.set_attn_implementation("eager")

    def keep_layers(self, count: int) -> None:
        """Drop all but the first `count` layers."""
        stack: Any = getattr(self.model, "encoder", None)
        if not hasattr(stack, "layer"):
            raise SpanloreError("The setting layers needs an encoder like BERT, MiniLM or XLM-R.")
        if count > len(stack.layer):
            raise SpanloreError(f"The encoder has {len(stack.layer)} layers. Set layers to fewer.")
        stack.layer, self.model.config.num_hidden_layers = stack.layer[:count], count

    def freeze_embeddings(self) -> None:
        self.embeddings.requires_grad_(False)


def attention_kernels(device: torch.device) -> AbstractContextManager[object]:
    """Rules out cuDNN's kernel. It is compiled for each shape of batch, and shapes seldom recur."""
    return sdpa_kernel(_GPU_ATTENTION) if device.type == "cuda" else nullcontext()


@dataclass(frozen=True)
class Pretrained:
    encoder: Encoder
    tokenizer_json: str
    unknown_piece: int


def load_pretrained(name: str) -> Pretrained:
    """Load an encoder and its tokenizer from a folder or from the Hugging Face Hub."""
    try:
        with quietly():
            wrapper: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model = AutoModel.from_pretrained(name, trust_remote_code=False, dtype="float32")
    except (OSError, ValueError) as error:
        raise _not_loaded(name, error) from error
    if model.config.is_encoder_decoder or not hasattr(wrapper, "backend_tokenizer"):
        raise SpanloreError(f"{name} is no encoder with a fast tokenizer. Choose one like XLM-R.")
    tokenizer = Tokenizer.from_str(wrapper.backend_tokenizer.to_str())
    if isinstance(tokenizer.pre_tokenizer, pre_tokenizers.ByteLevel):
        tokenizer.pre_tokenizer.add_prefix_space = True  # Each word is cut as if after a space.
    return Pretrained(Encoder(model), tokenizer.to_str(), wrapper.unk_token_id or 0)


def weightless(encoder: str | dict[str, Any]) -> Encoder:
    """An encoder, given by its name or its settings, whose weights have shapes but no values."""
    try:
        with quietly(), torch.device("meta"):
            if isinstance(encoder, str):
                config = AutoConfig.from_pretrained(encoder, trust_remote_code=False)
                model = Encoder(AutoModel.from_config(config, trust_remote_code=False))
            else:
                model = Encoder.from_config(encoder)
    except (OSError, ValueError) as error:
        raise _not_loaded(str(encoder), error) from error
    return model


def _not_loaded(name: str, error: Exception) -> SpanloreError:
    return SpanloreError(
        f"The encoder {name} did not load ({first_line(error)}). Give --encoder a folder or the "
        "name of a model on the Hugging Face Hub."
    )


def _plain(config: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in config.items() if not any(d in key for d in _DROPPED_KEYS)}


@contextmanager
def quietly() -> Iterator[None]:
    """Hide reports on the pretraining heads that are left out, which only alarm."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def find_device(name: str) -> torch.device:
    """`cpu`, `cuda`, `cuda:N`, or `auto` for a GPU if there is one."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if not re.fullmatch(r"cpu|cuda(:\d+)?", name):
        raise SpanloreError(f"{name!r} is no device. Use cpu, cuda or cuda:N.")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise SpanloreError(
            f"PyTorch {torch.__version__} finds no GPU for {name}. "
            "Install a CUDA build of PyTorch, or use --device cpu."
        )
    return device
