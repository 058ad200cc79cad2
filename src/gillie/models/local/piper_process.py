"""The child process that speaks with one of Piper's voices.

A voice takes the phonemes of espeak-ng, which is under the GPL and is run as a separate program.
"""

import base64
import io
import json
import re
import subprocess
import sys
import unicodedata
import wave
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from numpy.typing import NDArray

from gillie.models.local.answering import answer_until_idle
from gillie.models.local.catalogue import GRAPH, VOICE

_PAUSE_SECONDS = 0.25
_MARKS = dict(zip("。！？，；：、\n", ".!?,;:,.", strict=True))
_BETWEEN_CLAUSES = re.compile(r"([.!?,;:](?=\s|$)|[。！？，；：、\n])")
_ABBREVIATION = re.compile(r"\b(Mrs?|Ms|Dr|Prof|St)\.")
_CHINESE = re.compile("[\u3400-\u9fff]")


class Model:
    def __init__(self, folder: Path) -> None:
        self._voice = json.loads((folder / VOICE).read_bytes())
        self._session = onnxruntime.InferenceSession(folder / GRAPH, providers=["CPUExecutionProvider"])
        self._rate = self._voice["audio"]["sample_rate"]

    def answer(self, text: str) -> dict[str, str]:
        if self._voice.get("phoneme_type", "espeak") != "espeak":
            return {"error": "does not take espeak-ng's phonemes: choose another voice."}
        if self._voice["language"]["family"] not in ("zh", "ja"):  # or each is read as "Chinese letter"
            if 3 * len(_CHINESE.findall(text)) > sum(map(str.isalpha, text)):
                return {"error": "cannot read Chinese: choose a Chinese voice, or a provider's."}
            text = _CHINESE.sub("", text)
        try:
            sentences = self._sentences(text)
        except subprocess.SubprocessError:
            return {"error": "got no phonemes from espeak-ng: install that again, with its languages."}
        pause = np.zeros(int(_PAUSE_SECONDS * self._rate), np.float32)
        samples = np.concatenate([pause, *(part for each in sentences for part in (self._say(each), pause))])
        with wave.open(file := io.BytesIO(), "wb") as out:
            out.setparams((1, 2, self._rate, 0, "NONE", ""))
            out.writeframes((samples * 32767).astype("<i2").tobytes())
        return {"wav": base64.b64encode(file.getvalue()).decode()}

    def _sentences(self, text: str) -> list[str]:
        """As phonemes. espeak-ng drops the punctuation, which the voice needs for its melody."""
        parts = _BETWEEN_CLAUSES.split(_ABBREVIATION.sub(r"\1", text) + "\n")
        sentences = [""]
        for clause, mark in zip(parts[::2], (_MARKS.get(each, each) for each in parts[1::2]), strict=False):
            if any(map(str.isalnum, clause)):
                sentences[-1] += f"{self._phonemes(clause)}{mark} "
                sentences += [""] * (mark in ".!?")
        return [each.strip() for each in sentences if each]

    def _phonemes(self, clause: str) -> str:
        words = re.sub(r"[\x00-\x1f\[\]]", " ", clause)  # these would be commands
        command = ["espeak-ng", "-q", "--ipa", "-b", "1", "-v", self._voice["espeak"]["voice"], "--stdin"]
        said = subprocess.run(
            command, input=f"{words}\n".encode(), capture_output=True, check=True, timeout=30
        )
        phonemes = re.sub(r"\([\w-]+\)", "", said.stdout.decode(errors="ignore"))  # a change of language
        return unicodedata.normalize("NFD", " ".join(phonemes.split()))

    def _say(self, phonemes: str) -> NDArray[Any]:
        known, manner = self._voice["phoneme_id_map"], self._voice["inference"]
        ids = [number for each in f"^{phonemes}" if each in known for number in known[each] + known["_"]]
        ids += known["$"]
        scales = [manner["noise_scale"], manner["length_scale"], manner["noise_w"]]
        inputs = {
            "input": np.array([ids], np.int64),
            "input_lengths": np.array([len(ids)], np.int64),
            "scales": np.array(scales, np.float32),
        }
        inputs |= {"sid": np.array([0], np.int64)} if self._voice["num_speakers"] > 1 else {}
        samples = self._session.run(None, inputs)[0].ravel()
        return np.asarray(samples * 0.9 / max(0.01, np.abs(samples).max()))


if __name__ == "__main__":
    answer_until_idle(Model(Path(sys.argv[1])).answer, sys.argv[2])
