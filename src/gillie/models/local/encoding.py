"""Embeddings on this computer. The work itself is done by `encoder_process`."""

import json
from collections.abc import Mapping, Sequence

from gillie.core.errors import ModelError
from gillie.core.records import well_formed
from gillie.models.local.catalogue import Entry
from gillie.models.local.children import require_embeddings
from gillie.models.local.store import Store
from gillie.models.local.worker import Worker

_BATCH = 16  # a search that comes meanwhile waits for one batch at most
_ANSWER_SECONDS = 120


class Encoder(Worker):
    def __init__(self, environment: Mapping[str, str]) -> None:
        super().__init__("encoder_process", environment)
        self._store = Store(environment)

    async def embed(self, name: str, texts: Sequence[str]) -> list[list[float]]:
        """A text that the model cannot read gets an empty vector."""
        entry, vectors = self.locate(name), list[list[float]]()
        folder = self._store.folder(entry)
        for start in range(0, len(texts), _BATCH):
            request = json.dumps([well_formed(text) for text in texts[start : start + _BATCH]])
            if not (answer := await self.ask((str(folder), str(entry.window)), request, _ANSWER_SECONDS)):
                raise ModelError(
                    f"{name} could not be run: delete {folder}, then run `gillie model pull embeddings`."
                )
            vectors += json.loads(answer)
        return vectors

    def locate(self, name: str) -> Entry:
        require_embeddings()
        return self._store.encoder(name)
