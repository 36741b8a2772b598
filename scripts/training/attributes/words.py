"""Make ibex/attributes/words.npz: a short vector for each whole word that all-MiniLM-L6-v2 knows.

The model is by the Sentence Transformers authors (Apache-2.0); this reads Xenova's ONNX export of it.

    pip install onnxruntime huggingface_hub
    python -m scripts.training.attributes.words
"""

import json
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download

from ibex.attributes.likeness.words import FILE, FORMAT
from ibex.learning.storing import save_arrays

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 96
BATCH = 256


def main() -> None:
    vocabulary = json.loads(Path(hf_hub_download(MODEL, "tokenizer.json")).read_bytes())["model"]["vocab"]
    words = [word for word in vocabulary if word.isalpha() and word.isascii()]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
    sentences = np.array([[vocabulary["[CLS]"], vocabulary[word], vocabulary["[SEP]"]] for word in words])
    batches = []
    for ids in np.array_split(sentences, len(words) // BATCH):
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        batches.append(session.run(None, feed)[0].mean(axis=1))
    vectors = np.concatenate(batches)
    vectors -= vectors.mean(axis=0)
    vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -DIMENSIONS:]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    # Sixty-odd levels lose nothing that matters, and compress well.
    levels = np.round(vectors * 64).astype(np.int8)
    save_arrays(FILE, FORMAT, {"words": np.frombuffer(" ".join(words).encode(), np.uint8), "vectors": levels})


if __name__ == "__main__":
    main()
