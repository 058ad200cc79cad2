"""The models that Gillie can download, and which of them suits a computer."""

import contextlib
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from gillie.core.values import frozen

GIB = 2**30

WEIGHTS = "model.gguf"
PROJECTOR = "mmproj.gguf"  # lets a model see images
GRAPH, TOKENIZER = "model.onnx", "tokenizer.json"  # of an encoder
CHECKPOINT_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
WHISPER, WHISPER_TOKENS = "model.bin", "vocabulary.json"
WHISPER_FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")
VOICE = "voice.json"  # beside the graph of one of Piper's

VoiceJob = Literal["transcription", "speech"]
VOICE_JOBS: tuple[VoiceJob, ...] = ("transcription", "speech")


@frozen
class Entry:
    name: str
    repository: str
    weights: str  # the file in the repository; empty where safetensors have to be converted
    download_bytes: int  # for the offer; a download asks the hub
    memory_gib: int  # of a computer that has room for it beside other programs; 0: any
    window: int
    weak: bool = False
    job: Literal["chat", "embeddings"] | VoiceJob = "chat"

    @property
    def encodes(self) -> bool:
        """Whether it gives embeddings, and so cannot talk."""
        return self.job == "embeddings"

    @property
    def last_file(self) -> str:
        """The weights are put in place last, so a model that has them is whole."""
        return {"chat": WEIGHTS, "transcription": WHISPER}.get(self.job, GRAPH)

    @property
    def files(self) -> dict[str, str]:
        """Each file in the repository, with the name that it gets here."""
        if self.encodes:
            return {TOKENIZER: TOKENIZER, self.weights: GRAPH}
        if self.job == "speech":
            return {f"{self.weights}.json": VOICE, self.weights: GRAPH}
        if self.job == "transcription":
            return {name: name for name in WHISPER_FILES}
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
    Entry(
        "all-MiniLM-L6-v2",
        "Xenova/all-MiniLM-L6-v2",
        "onnx/model_quantized.onnx",
        23_684_031,
        0,
        256,
        job="embeddings",
    ),
)


def _whisper(size: str, download_bytes: int) -> Entry:
    return Entry(f"whisper-{size}", f"openai/whisper-{size}", "", download_bytes, 0, 0, job="transcription")


def _piper(voice: str, download_bytes: int = 0) -> Entry:
    locale, speaker, quality = voice.split("-")
    path = f"{locale.partition('_')[0]}/{locale}/{speaker}/{quality}/{voice}.onnx"
    return Entry(f"piper-{voice}", "rhasspy/piper-voices", path, download_bytes, 0, 0, job="speech")


VOICES = (
    _whisper("tiny", 153_547_868),
    _whisper("base", 292_890_192),
    _whisper("small", 969_481_381),
    _piper("en_US-ljspeech-medium", 63_536_351),
    _piper("en_US-john-medium", 63_536_344),
    _piper("en_GB-cori-high", 114_224_315),
)
VOICE_DEFAULTS = ("whisper-base", "piper-en_US-ljspeech-medium")


def find_voice(name: str) -> Entry | None:
    """Any of Piper's voices can be named, also one that is not listed."""
    name = name.strip().removeprefix("local:")
    piper = re.fullmatch(
        r"(?:piper-)?([a-z]{2,3})_([a-z]{2})-(\w{1,40}-(?:x_low|low|medium|high))", name, re.I
    )
    if not piper:
        return find(name, [each for each in VOICES if each.job == "transcription"])
    voice = f"{piper[1].lower()}_{piper[2].upper()}-{piper[3]}"
    return find(f"piper-{voice}", VOICES) or _piper(voice)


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
