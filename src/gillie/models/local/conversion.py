"""Writes a SmolLM2 checkpoint as the Q8_0 GGUF file that llama.cpp reads."""

import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy the bfloat16 type that the weights use)
import numpy as np
from safetensors import safe_open

from gillie.core.records import Json

_Q8 = gguf.GGMLQuantizationType.Q8_0
_FLOATS = gguf.GGMLQuantizationType.F32


def convert(files: Mapping[str, Path], target: Path, name: str) -> Iterator[float]:
    """Yields the share that is done. One tensor is in memory at a time."""
    config, tokenizer, chat = (
        json.loads(files[f"{part}.json"].read_bytes()) for part in ("config", "tokenizer", "tokenizer_config")
    )
    out = gguf.GGUFWriter(target, "llama")
    out.add_name(name)
    _add_shape(out, config)
    _add_tokenizer(out, config, tokenizer)
    out.add_chat_template(chat["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(files["model.safetensors"], framework="numpy") as checkpoint:
        keys = checkpoint.keys()
        for key in keys:
            shape = checkpoint.get_slice(key).get_shape()
            kind = _Q8 if len(shape) > 1 else _FLOATS
            size = math.prod(gguf.quant_shape_to_byte_shape(shape, kind))
            tensor = names.get_name(key, try_suffixes=(".weight",)) or key
            out.add_tensor_info(tensor, shape, np.dtype(np.float32), size, raw_dtype=kind)
        out.write_header_to_file()
        out.write_kv_data_to_file()
        out.write_ti_data_to_file()
        for done, key in enumerate(keys, start=1):
            out.write_tensor_data(_converted(key, checkpoint.get_tensor(key), config))
            yield done / len(keys)
    out.close()


def _add_shape(out: gguf.GGUFWriter, config: Json) -> None:
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)


def _add_tokenizer(out: gguf.GGUFWriter, config: Json, tokenizer: Json) -> None:
    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(ids, key=ids.get)
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    out.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)


def _converted(key: str, weight: Any, config: Json) -> Any:
    weight = weight.astype(np.float32)
    if "q_proj" in key or "k_proj" in key:
        # The checkpoint keeps each head's rotary halves apart; llama.cpp wants them interleaved.
        heads = config["num_attention_heads" if "q_proj" in key else "num_key_value_heads"]
        rows, columns = weight.shape
        weight = weight.reshape(heads, 2, -1, columns).swapaxes(1, 2).reshape(rows, columns)
    return weight if weight.ndim == 1 else gguf.quants.quantize(weight, _Q8)
