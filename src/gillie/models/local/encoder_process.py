"""The child process that turns texts into vectors. It reads a JSON list a line, and prints one for each."""

import sys
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from tokenizers import Tokenizer, Truncation

from gillie.models.local.answering import answer_until_idle
from gillie.models.local.catalogue import GRAPH, TOKENIZER

_LEAST_LATIN = 0.7  # of a text's letters
_PAST_LATIN = "\u0250"


class Model:
    def __init__(self, folder: Path, window: int) -> None:
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=window)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # it works in the background, beside the owner's programs
        self._session = onnxruntime.InferenceSession(folder / GRAPH, options, ["CPUExecutionProvider"])

    def vector(self, text: str) -> list[float]:
        """One text at a time: in a batch, the quantised model's answer depends on the other texts."""
        if not _readable(text):
            return []
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0, dtype=np.float64)
        return list((mean / np.linalg.norm(mean)).round(5).tolist())


def _readable(text: str) -> bool:
    """The model is English. To it, all texts in another script look alike."""
    letters = [each for each in text if each.isalpha()]
    return bool(letters) and sum(each < _PAST_LATIN for each in letters) >= _LEAST_LATIN * len(letters)


def main(folder: str, window: str, idle_seconds: str) -> None:
    model = Model(Path(folder), int(window))
    answer_until_idle(lambda texts: [model.vector(text) for text in texts], idle_seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
