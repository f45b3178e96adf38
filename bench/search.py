"""Compare culprit's sparse search with bm25s, and its ranker with LightGBM.

    python bench/search.py bm25s BEIR_DIRECTORY
    make && python bench/search.py large BEIR_DIRECTORY WORK_DIRECTORY
    python bench/search.py lightgbm WORK_DIRECTORY   # after `make ranker FIT=-compare`

Needs bm25s, PyStemmer, numba and lightgbm.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
CULPRIT = str(ROOT / "bin" / "culprit")


def read_rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_texts(path: Path) -> list[str]:
    return [f"{row.get('title', '')}\n{row['text']}" for row in read_rows(path)]


def measure_best_time(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def time_bm25s(directory: Path, backend: str) -> dict[str, float]:
    import bm25s
    import Stemmer

    corpus, queries = read_texts(directory / "corpus.jsonl"), read_texts(directory / "queries.jsonl")
    stemmer, retriever = Stemmer.Stemmer("english"), bm25s.BM25(backend=backend)

    def tokenize(texts: list[str]) -> object:
        return bm25s.tokenize(texts, stopwords="en", stemmer=stemmer, show_progress=False)

    return {
        "index": measure_best_time(lambda: retriever.index(tokenize(corpus), show_progress=False)),
        "query": measure_best_time(lambda: retriever.retrieve(tokenize(queries), k=10, n_threads=1, show_progress=False)),
    }


def compare_bm25s(directory: Path) -> None:
    command = ["go", "test", "./retrieval", "-run", "^$", "-bench", "BenchmarkWords", "-count", "3", "-cpu", "1"]
    env = os.environ | {"CULPRIT_BENCH_BEIR": str(directory.resolve())}
    output = subprocess.run(command, cwd=ROOT, env=env, check=True, capture_output=True, text=True).stdout
    peers = {backend: time_bm25s(directory, backend) for backend in ("numpy", "numba")}
    for task in ("index", "query"):
        culprit_seconds = min(float(ns) for ns in re.findall(rf"/{task}\s+\d+\s+([\d.]+) ns/op", output)) / 1e9
        peer_summary = ", ".join(
            f"bm25s {name} {peer[task]:.3f} s ({peer[task] / culprit_seconds:.1f}x)" for name, peer in peers.items()
        )
        print(f"{task}, words alone on one core: culprit {culprit_seconds:.3f} s, {peer_summary}")


def run_culprit(*args: str) -> str:
    """Run culprit, and describe the time and the peak memory of the whole process."""
    start = time.perf_counter()
    with tempfile.NamedTemporaryFile("r") as peak:
        # A child of this process would inherit its current peak memory.
        subprocess.run(["time", "-f", "%M", "-o", peak.name, CULPRIT, *args], check=True, stdout=subprocess.DEVNULL)
        return f"{time.perf_counter() - start:.2f} s, {int(peak.read()) / 1024:.0f} MB"


def measure_large(directory: Path, work: Path) -> None:
    """Repeat a corpus to 100,000 documents. The first run embeds them, and later runs reuse the index."""
    rows, corpus, index = read_rows(directory / "corpus.jsonl"), work / "large.jsonl", str(work / "large")
    docs = [rows[n % len(rows)] | {"_id": str(n)} for n in range(100_000)]

    def update_index() -> str:
        corpus.write_text("".join(json.dumps(doc) + "\n" for doc in docs), encoding="utf-8")
        return run_culprit("index", "--index", index, "--jsonl", str(corpus))

    print("bring up to date:", update_index())
    for doc in docs[::10_000]:
        doc["text"] = f"Edited at {time.time()}.\n{doc['text']}"
    print("update 10:", update_index())
    for query in read_texts(directory / "queries.jsonl")[:5]:
        print("search:", run_culprit("search", "--index", index, "--", query))


def read_groups(path: Path, features: int) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
    rows = np.fromfile(path, dtype="<f4").reshape(-1, 3 + features)
    return rows, np.bincount(rows[:, 0].astype(np.intp))


def compare_lightgbm(work: Path) -> None:
    import lightgbm

    task = json.loads((work / "task.json").read_text(encoding="utf-8"))
    culprit_params = task["params"]
    params = {
        "objective": "lambdarank",
        "learning_rate": culprit_params["Rate"],
        "num_leaves": culprit_params["Leaves"],
        "min_data_in_leaf": culprit_params["MinRows"],
        "lambda_l2": culprit_params["L2"],
        "feature_fraction": culprit_params["FeatureShare"],
        "monotone_constraints": culprit_params["Monotone"],
        "verbose": -1,
    }
    rows, sizes = read_groups(work / "fit.f32", len(culprit_params["Monotone"]))
    data = lightgbm.Dataset(rows[:, 3:].copy(), rows[:, 2].copy(), group=sizes, weight=rows[:, 1].copy())
    model = lightgbm.train(params, data, culprit_params["Trees"])
    rows, sizes = read_groups(work / "check.f32", len(culprit_params["Monotone"]))
    ends = np.cumsum(sizes)[:-1]
    reciprocal_ranks, weights = [], []
    for group, scores in zip(np.split(rows, ends), np.split(np.asarray(model.predict(rows[:, 3:].copy())), ends), strict=True):
        is_relevant = group[:, 2] > 0
        outranking_count = int(np.sum(scores[~is_relevant] >= scores[is_relevant].max()))
        reciprocal_ranks.append(1 / (outranking_count + 1) if outranking_count < 10 else 0)
        weights.append(group[0, 1])
    for name, score in (task["scores"] | {"LightGBM": np.average(reciprocal_ranks, weights=weights)}).items():
        print(f"{name:22} MRR@10 {score:.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands: dict[str, Callable[..., None]] = {"bm25s": compare_bm25s, "large": measure_large, "lightgbm": compare_lightgbm}
    parser.add_argument("command", choices=commands)
    parser.add_argument("directories", type=Path, nargs="+")
    args = parser.parse_args()
    commands[args.command](*args.directories)


if __name__ == "__main__":
    main()
