"""The two embedded networks: sentence embeddings through ONNX, and entailment (DeBERTa-v3) in plain numpy."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Floats = NDArray[np.float32]

_MAX_TOKENS = 128
_HEADS = 6
_LAYERS = 12
_SPAN = 256  # relative positions on each side; within _MAX_TOKENS they map to embeddings one to one


class Embedder:
    def __init__(self, model: Path, tokenizer: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # leave the cores to numpy
        self._session = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        self._vector = lru_cache(maxsize=50_000)(self._embed)

    def __call__(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text."""
        return np.array([self._vector(text) for text in texts], dtype=np.float32).reshape(len(texts), 384)

    def _embed(self, text: str) -> Floats:
        # One at a time: the model is quantised by batch, so a batch would let a text's neighbours change its vector.
        ids = np.array([self._tokenizer.encode(text, padding=None).ids[:_MAX_TOKENS]], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, feed)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean))


class Entailment:
    def __init__(self, model: Path, tokenizer: Path) -> None:
        from safetensors.numpy import load_file

        self._weights = {name.removeprefix("deberta."): array for name, array in load_file(model).items()}
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        distances = self._normalise("encoder.LayerNorm", self._weights["encoder.rel_embeddings.weight"])[None]
        self._distance_queries = [self._project(layer, "query", distances) for layer in range(_LAYERS)]
        self._distance_keys = [self._project(layer, "key", distances) for layer in range(_LAYERS)]

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """For each (premise, hypothesis), the probabilities of contradiction, entailment and neither."""
        encoded = [self._encode(*pair) for pair in pairs]
        by_length = sorted(range(len(pairs)), key=lambda index: len(encoded[index]))
        result = np.zeros((len(pairs), 3), dtype=np.float32)
        for start in range(0, len(pairs), 8):
            batch = by_length[start : start + 8]
            result[batch] = self._classify([encoded[index] for index in batch])
        return result

    def _encode(self, premise: str, hypothesis: str) -> list[int]:
        first, second = (list(self._tokenizer.encode(text, padding=None).ids) for text in (premise, hypothesis))
        while len(first) + len(second) - 1 > _MAX_TOKENS:
            longer = max(first, second, key=len)
            del longer[max(_MAX_TOKENS // 2, len(longer) // 2) - 1 : -1]  # the closing separator stays
        return first + second[1:]

    def _classify(self, batch: list[list[int]]) -> Floats:
        width = max(map(len, batch))
        ids = np.array([row + [0] * (width - len(row)) for row in batch])
        padding = np.where(ids == 0, -1e9, 0).astype(np.float32)[:, None, None, :]
        hidden = self._normalise("embeddings.LayerNorm", self._weights["embeddings.word_embeddings.weight"][ids])
        for layer in range(_LAYERS):
            name = f"encoder.layer.{layer}"
            attended = self._dense(f"{name}.attention.output.dense", self._attend(layer, hidden, padding))
            hidden = self._normalise(f"{name}.attention.output.LayerNorm", hidden + attended)
            widened = _gelu(self._dense(f"{name}.intermediate.dense", hidden))
            hidden = self._normalise(f"{name}.output.LayerNorm", hidden + self._dense(f"{name}.output.dense", widened))
        return _softmax(self._dense("classifier", _gelu(self._dense("pooler.dense", hidden[:, 0]))))

    def _attend(self, layer: int, hidden: Floats, padding: Floats) -> Floats:
        """Disentangled attention: content to content, content to distance, and distance to content."""
        width = hidden.shape[1]
        query, key, value = (self._project(layer, part, hidden) for part in ("query", "key", "value"))
        near = slice(_SPAN - width, _SPAN + width)
        source, target = np.indices((width, width))
        distance = source - target + width
        scores = query @ key.swapaxes(2, 3)
        scores += (query @ self._distance_keys[layer][:, :, near].swapaxes(2, 3))[:, :, source, distance]
        scores += (key @ self._distance_queries[layer][:, :, near].swapaxes(2, 3))[:, :, target, distance]
        weights = _softmax(scores * np.float32((3 * query.shape[-1]) ** -0.5) + padding)
        return (weights @ value).swapaxes(1, 2).reshape(hidden.shape)

    def _project(self, layer: int, part: str, hidden: Floats) -> Floats:
        projected = self._dense(f"encoder.layer.{layer}.attention.self.{part}_proj", hidden)
        return projected.reshape(*hidden.shape[:2], _HEADS, -1).swapaxes(1, 2)

    def _dense(self, name: str, hidden: Floats) -> Floats:
        flat = hidden.reshape(-1, hidden.shape[-1]) @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return np.asarray(flat).reshape(*hidden.shape[:-1], -1)

    def _normalise(self, name: str, hidden: Floats) -> Floats:
        centred = hidden - hidden.mean(axis=-1, keepdims=True)
        scaled = centred / np.sqrt(np.square(centred).mean(axis=-1, keepdims=True) + 1e-7)
        return np.asarray(scaled * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"])


def _gelu(x: Floats) -> Floats:
    # The tanh form, which is within 5e-4 of the exact one and needs no erf.
    return np.asarray(0.5 * x * (1 + np.tanh(x * (0.7978846 + 0.03567741 * x * x))), dtype=np.float32)


def _softmax(x: Floats) -> Floats:
    powers = np.exp(x - x.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))
