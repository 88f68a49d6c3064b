"""mem0's side of `beside_mem0`. It runs in mem0's environment, and imports nothing of the hub.

    mem0_peer.py WEIGHTS TOKENIZER hybrid|plain

Each line of stdin is a call, `[name, arguments…]` in JSON, and is answered by a line of stdout.
"""

# Its packages, and their versions, are not those that mypy sees.
# mypy: disable-error-code="import-not-found, attr-defined"

import json
import os
import sys
import tempfile
import time
from importlib.metadata import version
from typing import Any

import numpy as np

Json = dict[str, Any]


class HubEmbedder:
    """The hub's `LocalEmbedder`, for the older tokenizers package that mem0's extras need."""

    def __init__(self, config: object = None) -> None:
        import onnxruntime
        import tokenizers

        self._tokenizer = tokenizers.Tokenizer.from_file(sys.argv[2])
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(256)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            sys.argv[1], options, providers=["CPUExecutionProvider"]
        )

    def embed(self, text: str, memory_action: str = "") -> list[float]:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector = self._session.run(None, inputs)[0][0].mean(axis=0)
        return list((vector / np.linalg.norm(vector)).tolist())

    def embed_batch(self, texts: list[str], memory_action: str = "") -> list[list[float]]:
        return [self.embed(text) for text in texts]


class Peer:
    def __init__(self, hybrid: bool) -> None:
        self.hybrid = hybrid
        self.memories: dict[str, Any] = {}
        if hybrid:
            import en_core_web_sm  # noqa: F401  (if it were missing, mem0 would download it)
        else:  # as after a bare `pip install mem0ai`
            sys.modules.update(dict.fromkeys(["spacy", "fastembed"]))  # type: ignore[arg-type]

    def _open(self) -> Any:
        from mem0 import Memory
        from mem0.utils.factory import EmbedderFactory

        # Only the names of mem0's own providers pass its validation.
        EmbedderFactory.provider_to_class["huggingface"] = "__main__.HubEmbedder"
        folder = tempfile.mkdtemp(dir=os.environ["MEM0_DIR"])
        store = {"path": f"{folder}/qdrant", "embedding_model_dims": len(self.embed("width"))}
        memory = Memory.from_config(
            {
                "embedder": {"provider": "huggingface"},
                "vector_store": {"provider": "qdrant", "config": store},
                "llm": {"provider": "openai", "config": {"api_key": "never used"}},
                "history_db_path": f"{folder}/history.db",
            }
        )
        if self.hybrid:
            from fastembed import SparseTextEmbedding
            from spacy.lang.en.stop_words import STOP_WORDS

            # The encoder that mem0 would make, but for the stop words that it would download.
            memory.vector_store._bm25_encoder = SparseTextEmbedding(
                "Qdrant/bm25", folder, specific_model_path=folder, stopwords=STOP_WORDS
            )
        return memory

    def embed(self, text: str) -> list[float]:
        return HubEmbedder().embed(text)

    def add(self, user: str, turns: list[Json], shared: bool) -> None:
        first = next(iter(self.memories.values()), None)
        memory = self.memories[user] = first if shared and first else self._open()
        for turn in turns:
            message = {"role": "user", "content": f"{turn['name']}: {turn['text']}"}
            memory.add([message], user_id=user, metadata={"turn": turn["id"]}, infer=False)

    def search(self, user: str, queries: list[str]) -> list[Json]:
        results = []
        for query in queries:
            start, cpu = time.perf_counter(), time.process_time()
            hits = self.memories[user].search(query, filters={"user_id": user}, top_k=10)
            wall, cpu = time.perf_counter() - start, time.process_time() - cpu
            found = [hit["metadata"]["turn"] for hit in hits["results"]]
            results.append({"found": found, "wall": wall * 1000, "cpu": cpu * 1000})
        return results

    def describe(self, user: str, query: str) -> str:
        """What was really active: mem0 drops a part that fails with no more than a warning."""
        from mem0.memory.telemetry import MEM0_TELEMETRY
        from mem0.utils.spacy_models import get_nlp_full, get_nlp_lemma

        store = self.memories[user].vector_store
        parts = {
            "BM25": store.keyword_search(query=query, top_k=1, filters={"user_id": user}),
            "spaCy lemmas": get_nlp_lemma(),
            "spaCy entities": get_nlp_full(),
            "telemetry": MEM0_TELEMETRY,
        }
        states = ", ".join(f"{name} {'on' if part else 'off'}" for name, part in parts.items())
        return f"mem0 {version('mem0ai')} on local Qdrant {version('qdrant-client')}; {states}"


if __name__ == "__main__":
    answers, sys.stdout = sys.stdout, sys.stderr
    peer = Peer(hybrid=sys.argv[3] == "hybrid")
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        print(json.dumps(getattr(peer, name)(*arguments)), file=answers, flush=True)
    for memory in peer.memories.values():  # or it complains as Python shuts down
        memory.vector_store.client.close()
