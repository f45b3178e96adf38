"""Compare culprit's cross-encoder and embedder with their Python peers.

    make && python bench/models.py speed LISTS.jsonl
    python bench/models.py quality LISTS.jsonl...
    python bench/models.py record retrieval/model/ort/testdata/reference.json

Lists are MS MARCO rows; `quality` needs a `grade` for each passage.
Needs sentence-transformers, onnxruntime and onnx.
"""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

ROOT = Path(__file__).resolve().parent.parent
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
BATCH_SIZE = 32  # sentence-transformers' default

Row = dict[str, Any]


def read_lists(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def list_pairs(row: Row) -> list[tuple[str, str]]:
    return [(row["query"], passage["passage_text"]) for passage in row["passages"]]


def score_with_culprit(rows: list[Row], precision: str) -> list[list[float]]:
    command = [str(ROOT / "bin/culprit"), "rerank", "--lists=-", "--device=cpu", f"--precision={precision}"]
    lists = "".join(json.dumps(row) + "\n" for row in rows)
    process = subprocess.run(command, input=lists, capture_output=True, text=True, check=True)
    return [json.loads(line)["scores"] for line in process.stdout.splitlines()]


def measure_embedding_rate(texts: list[str], temporary_directory: Path) -> float:
    path = temporary_directory / "texts.json"
    path.write_text(json.dumps(texts))
    flags = "TESTFLAGS=-run=NONE -bench=Embed -benchtime=1x"
    process = subprocess.run(
        ["make", "-s", "-C", str(ROOT), "test-ort", "ORT_PACKAGES=./retrieval/model/ort", flags],
        env=os.environ | {"CULPRIT_BENCH_TEXTS": str(path)},
        capture_output=True,
        text=True,
        check=True,
    )
    return float(re.findall(r"([\d.]+) texts/s", process.stdout)[0])


class OnnxPeer:
    """The standard setup: PyTorch's export, quantize_dynamic, a default session."""

    def __init__(self, temporary_directory: Path) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(RERANKER)
        names = ["input_ids", "attention_mask", "token_type_ids"]
        sample = self.tokenizer(["a", "b"], ["c", "d e f"], padding=True, return_tensors="pt")
        torch.onnx.export(
            AutoModelForSequenceClassification.from_pretrained(RERANKER, attn_implementation="eager"),
            tuple(sample[name] for name in names),
            temporary_directory / "fp32.onnx",
            input_names=names,
            dynamic_axes={name: {0: "batch", 1: "tokens"} for name in names},
            opset_version=17,
            dynamo=False,
        )
        quantize_dynamic(temporary_directory / "fp32.onnx", temporary_directory / "int8.onnx")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        self.session = onnxruntime.InferenceSession(temporary_directory / "int8.onnx", options)

    def predict(self, pairs: list[tuple[str, str]], sort: bool = False) -> None:
        if sort:
            pairs = sorted(pairs, key=lambda pair: len(pair[1]))
        for start in range(0, len(pairs), BATCH_SIZE):
            batch = self.tokenizer(pairs[start : start + BATCH_SIZE], padding=True, truncation=True, return_tensors="np")
            self.session.run(None, dict(batch))


def measure_rate(count: int, work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return count / (time.perf_counter() - start)


def compare_rates(unit: str, methods: dict[str, Callable[[], float]], rounds: int) -> None:
    """Interleave the methods, so that machine load affects them equally, and keep the best rate of each."""
    rates = [[measure() for measure in methods.values()] for _ in range(rounds)]
    best = [max(column) for column in zip(*rates, strict=True)]
    for name, best_rate in zip(methods, best, strict=True):
        print(f"{name:46} {best_rate:7.1f} {unit}/s {best[0] / best_rate:5.2f}x", flush=True)


def measure_speed(rows: list[Row], rounds: int, temporary_directory: Path) -> None:
    texts = [text for row in rows for _, text in list_pairs(row)]
    reranker, onnx, embedder = (
        CrossEncoder(RERANKER, device="cpu"),
        OnnxPeer(temporary_directory),
        SentenceTransformer(EMBEDDER, device="cpu"),
    )
    tokens = onnx.tokenizer([pair for row in rows for pair in list_pairs(row)], truncation=True)["input_ids"]
    print(f"{len(texts)} pairs of {statistics.mean(map(len, tokens)):.0f} tokens on average")

    def time_by_list(predict: Callable[[list[tuple[str, str]]], object]) -> Callable[[], float]:
        predict(list_pairs(rows[0])[:BATCH_SIZE])  # the peers are timed warm, and without loading
        return lambda: measure_rate(len(texts), lambda: [predict(list_pairs(row)) for row in rows])

    rerankers = {
        "culprit rerank, as a whole process": lambda: measure_rate(len(texts), lambda: score_with_culprit(rows, "int8")),
        "sentence-transformers": time_by_list(reranker.predict),
        "ONNX Runtime int8, padded batches": time_by_list(onnx.predict),
        "ONNX Runtime int8, batches sorted by length": time_by_list(partial(onnx.predict, sort=True)),
    }
    compare_rates("pairs", rerankers, rounds)
    embedder.encode(texts[:BATCH_SIZE])
    embedders = {
        "culprit's embedder": lambda: measure_embedding_rate(texts, temporary_directory),
        "sentence-transformers": lambda: measure_rate(len(texts), lambda: embedder.encode(texts)),
    }
    compare_rates("texts", embedders, rounds)


def compute_ndcg(row: Row, scores: list[float]) -> float:
    def compute_dcg(grades: list[int]) -> float:
        return sum(grade / math.log2(rank + 2) for rank, grade in enumerate(grades[:10]))

    grades = [max(passage.get("grade") or 0, 0) for passage in row["passages"]]
    ranked = [grade for _, grade in sorted(zip(scores, grades, strict=True), key=lambda scored: -scored[0])]
    return compute_dcg(ranked) / (compute_dcg(sorted(grades, reverse=True)) or 1)


def measure_quality(path: Path) -> None:
    rows = read_lists(path)
    scores = {precision: score_with_culprit(rows, precision) for precision in ("fp32", "int8")}
    reranker = CrossEncoder(RERANKER, device="cpu")
    max_difference = max(
        np.abs(reranker.predict(list_pairs(row)) - culprit_scores).max()
        for row, culprit_scores in zip(rows[:3], scores["fp32"], strict=False)
    )
    fp32, int8 = (statistics.mean(map(compute_ndcg, rows, precision_scores)) for precision_scores in scores.values())
    correlation = np.corrcoef([np.concatenate(precision_scores) for precision_scores in scores.values()])[0, 1]
    print(f"{path.name}: nDCG@10 fp32 {fp32:.4f}, int8 {int8:.4f}; correlation {correlation:.4f}; ", end="")
    print(f"fp32 within {max_difference:.6f} of sentence-transformers on three lists", flush=True)


def record_reference(path: Path) -> None:
    """Store sentence-transformers' outputs for the texts of the Go test."""
    cases = json.loads(path.read_text(encoding="utf-8"))
    reranker, embedder = CrossEncoder(RERANKER, device="cpu"), SentenceTransformer(EMBEDDER, device="cpu")
    for case in cases:
        query, passage = (case[side] * case.get(f"{side}_times", 1) for side in ("query", "passage"))
        case["score"] = round(float(reranker.predict([(query, passage)])[0]), 5)
        case["vector"] = [round(float(value), 5) for value in embedder.encode(passage)]
    path.write_text("[\n" + ",\n".join(json.dumps(case, ensure_ascii=False) for case in cases) + "\n]\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["speed", "quality", "record"])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--lists", type=int, default=10, help="how many lists to time")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    for path in args.files:
        if args.job == "speed":
            with tempfile.TemporaryDirectory() as temporary_directory:
                measure_speed(read_lists(path)[: args.lists], args.rounds, Path(temporary_directory))
        elif args.job == "quality":
            measure_quality(path)
        else:
            record_reference(path)


if __name__ == "__main__":
    main()
