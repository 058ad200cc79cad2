"""The models that Gillie can download, and which of them suits a computer."""

import contextlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from gillie.core.values import frozen

GIB = 2**30

WEIGHTS = "model.gguf"
PROJECTOR = "mmproj.gguf"  # lets a model see images
GRAPH, TOKENIZER = "model.onnx", "tokenizer.json"  # of an encoder
CHECKPOINT_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


@frozen
class Entry:
    name: str
    repository: str
    weights: str  # the file in the repository; empty where safetensors have to be converted
    download_bytes: int  # for the offer; a download asks the hub
    memory_gib: int  # of a computer that has room for it beside other programs; 0: any
    window: int
    weak: bool = False

    @property
    def encodes(self) -> bool:
        """Whether it gives embeddings, and so cannot talk."""
        return self.weights.endswith(".onnx")

    @property
    def files(self) -> dict[str, str]:
        """Each file in the repository, with the name that it gets here."""
        if self.encodes:
            return {TOKENIZER: TOKENIZER, self.weights: GRAPH}
        if self.weights:
            return {"mmproj-F16.gguf": PROJECTOR, self.weights: WEIGHTS}
        return {name: name for name in CHECKPOINT_FILES}


def _qwen(size: str, download_bytes: int, memory_gib: int, window: int, weak: bool = False) -> Entry:
    name = f"Qwen3.5-{size}"
    return Entry(
        name, f"unsloth/{name}-GGUF", f"{name}-Q4_K_M.gguf", download_bytes, memory_gib, window, weak
    )


def _smollm(size: str, download_bytes: int) -> Entry:
    name = f"SmolLM2-{size}"
    return Entry(name, f"HuggingFaceTB/{name}-Instruct", "", download_bytes, 0, 8_192, weak=True)


# Best first. A pull without a name starts at the first that fits, and goes down the list.
DEFAULTS = (
    _qwen("35B-A3B", 22_915_306_816, memory_gib=48, window=65_536),
    _qwen("9B", 6_598_688_544, memory_gib=16, window=32_768),
    _qwen("4B", 3_413_361_504, memory_gib=8, window=32_768),
    _qwen("2B", 1_949_063_104, memory_gib=0, window=16_384, weak=True),
    _smollm("1.7B", 3_424_887_180),
)
CATALOGUE = (*DEFAULTS, _smollm("135M", 271_169_733))  # the last is only good for tests

ENCODERS = (
    Entry("all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx", 23_684_031, 0, 256),
)


def find(name: str, among: Sequence[Entry] = CATALOGUE) -> Entry | None:
    """By Gillie's name for it or by the hub's, with or without `local:`, in any case."""
    wanted = name.strip().lower().removeprefix("local:")
    for entry in among:
        repository = entry.repository.lower()
        if wanted in (entry.name.lower(), repository, repository.partition("/")[2]):
            return entry
    return None


def suited(memory: int) -> list[Entry]:
    """The defaults that fit in so many bytes. Systems report a little less than is built in."""
    return [entry for entry in DEFAULTS if entry.memory_gib * GIB * 0.9 <= memory]


def memory_bytes() -> int:
    if sys.platform == "win32":
        import ctypes

        kibibytes = ctypes.c_ulonglong()
        ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kibibytes))
        return kibibytes.value * 1024
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    with contextlib.suppress(OSError, ValueError):  # a container may be allowed less
        memory = min(memory, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return memory


def gigabytes(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if not 0 < count < 50e6 else f"{count / 1e9:.2f} GB"
