"""Whisper's safetensors as CTranslate2 wants them, in 8 bits. Its own converter would need PyTorch."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec  # type: ignore[import-untyped]
from numpy.typing import NDArray
from safetensors.numpy import load_file

from gillie.models.local.catalogue import TOKENIZER, WHISPER, WHISPER_TOKENS

Tensors = dict[str, NDArray[Any]]


def convert(files: Mapping[str, Path], folder: Path) -> dict[str, Path]:
    """Gives what it wrote, with the weights last."""
    config, generation, tokenizer = (
        json.loads(files[name].read_bytes()) for name in ("config.json", "generation_config.json", TOKENIZER)
    )
    tensors = {
        name.removeprefix("model."): tensor.astype(np.float32, copy=False)
        for name, tensor in load_file(files["model.safetensors"]).items()
    }
    spec = WhisperSpec(
        *(
            config[f"{half}_{size}"]
            for half in ("encoder", "decoder")
            for size in ("layers", "attention_heads")
        )
    )
    _half(spec.encoder, tensors, "encoder")
    _half(spec.decoder, tensors, "decoder")
    for name in ("conv1", "conv2"):
        _linear(getattr(spec.encoder, name), tensors, f"encoder.{name}")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = tensors["decoder.embed_tokens.weight"]
    spec.register_vocabulary(_vocabulary(tokenizer, config["vocab_size"]))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.validate()
    spec.optimize("int8")
    spec.save(str(folder))
    return {name: folder / name for name in ("config.json", WHISPER_TOKENS, WHISPER)}


def _half(spec: Any, tensors: Tensors, half: str) -> None:
    spec.position_encodings.encodings = tensors[f"{half}.embed_positions.weight"]
    _norm(spec.layer_norm, tensors, f"{half}.layer_norm")
    for number, layer in enumerate(spec.layer):
        name = f"{half}.layers.{number}"
        _attention(layer.self_attention, tensors, f"{name}.self_attn", ("qkv", ["out"]))
        if half == "decoder":
            _attention(layer.attention, tensors, f"{name}.encoder_attn", ("q", "kv", ["out"]))
        _linear(layer.ffn.linear_0, tensors, f"{name}.fc1")
        _linear(layer.ffn.linear_1, tensors, f"{name}.fc2")
        _norm(layer.ffn.layer_norm, tensors, f"{name}.final_layer_norm")


def _attention(spec: Any, tensors: Tensors, name: str, groups: tuple[Any, ...]) -> None:
    """The projections of a group read the same input, and are stacked into one."""
    for linear, group in zip(spec.linear, groups, strict=True):
        _linear(linear, tensors, *(f"{name}.{each}_proj" for each in group))
    _norm(spec.layer_norm, tensors, f"{name}_layer_norm")


def _linear(spec: Any, tensors: Tensors, *names: str) -> None:
    weights = [tensors.pop(f"{name}.weight") for name in names]
    no_bias = np.zeros(len(weights[0]), np.float32)  # as with the keys
    spec.weight = np.concatenate(weights)
    spec.bias = np.concatenate([tensors.get(f"{name}.bias", no_bias) for name in names])


def _norm(spec: Any, tensors: Tensors, name: str) -> None:
    spec.gamma, spec.beta = tensors[f"{name}.weight"], tensors[f"{name}.bias"]


def _vocabulary(tokenizer: Any, size: int) -> list[str]:
    known = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    known |= {each["id"]: each["content"] for each in tokenizer["added_tokens"]}
    return [known.get(number, f"<|{number}|>") for number in range(size)]
