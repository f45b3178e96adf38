"""Time culprit on a GPU, beside itself on the CPU and sentence-transformers on the GPU.

    make CUDA=1 && python bench/cuda.py LISTS.jsonl CORPUS.jsonl

Lists are MS MARCO rows, and the corpus is BEIR's. Each is timed at full size, and at a tenth of its size.
culprit is a whole process. The peer is timed warm, and its start-up time is reported separately.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

CULPRIT = os.environ.get("CULPRIT", str(Path(__file__).resolve().parent.parent / "bin/culprit"))


def measure_best_time(work: Callable[[], object], rounds: int = 2) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_rerank(lines: list[str], device: str) -> None:
    command = [CULPRIT, "rerank", "--lists=-", f"--device={device}"]
    subprocess.run(command, input="\n".join(lines), text=True, capture_output=True, check=True)


def run_index(lines: list[str], device: str) -> None:
    with tempfile.TemporaryDirectory() as temporary_directory:
        command = [CULPRIT, "index", f"--index={temporary_directory}/index", "--jsonl=-", f"--device={device}"]
        process = subprocess.run(command, input="\n".join(lines), text=True, capture_output=True, check=True)
    if f"running on {device}" not in process.stderr:
        sys.exit(process.stderr)


def main() -> None:
    lists, corpus = (Path(path).read_text(encoding="utf-8").strip().split("\n") for path in sys.argv[1:])
    start = time.perf_counter()
    from sentence_transformers import CrossEncoder, SentenceTransformer

    reranker = CrossEncoder("cross-encoder/ms-marco-MiniLM-L6-v2", device="cuda")
    reranker.predict([("a", "b")])
    print(f"sentence-transformers scores its first pair after {time.perf_counter() - start:.1f} s")
    embedder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cuda")

    def print_timings(label: str, run_culprit: Callable[[str], None], run_peer: Callable[[], object]) -> None:
        cuda, cpu = measure_best_time(partial(run_culprit, "cuda")), measure_best_time(partial(run_culprit, "cpu"), rounds=1)
        print(
            f"{label:26} cuda {cuda:6.2f} s   cpu {cpu:6.2f} s   sentence-transformers {measure_best_time(run_peer):6.2f} s",
            flush=True,
        )

    for lines in (lists[:1], lists[::10], lists):
        pairs = [(row["query"], passage["passage_text"]) for row in map(json.loads, lines) for passage in row["passages"]]
        print_timings(f"rerank, {len(pairs)} pairs", partial(run_rerank, lines), partial(reranker.predict, pairs))
    for lines in (corpus[::10], corpus):
        texts = [f"{row['title']}\n{row['text']}" for row in map(json.loads, lines)]
        print_timings(f"index, {len(texts)} documents", partial(run_index, lines), partial(embedder.encode, texts))


if __name__ == "__main__":
    main()
