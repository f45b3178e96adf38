"""Compare culprit's inverted file with FAISS's, on one thread at equal recall.

    python bench/vectors.py lines LOGS_DIRECTORY WORK     # a million n-gram vectors of log lines
    python bench/vectors.py minilm BEIR_DIRECTORY WORK    # or MiniLM's, of a corpus and its queries
    python bench/vectors.py compare WORK [--clusters N ...] [--bytes N ...]

Recall is the fraction of the exact top 10 among 100 candidates, found by codes alone.
WORK keeps the vectors, the exact neighbors and FAISS's indexes between runs.
Needs faiss-cpu, and sentence-transformers for MiniLM.
"""

import argparse
import json
import random
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from search import ROOT, read_texts

TOP_K, CANDIDATE_COUNT = 10, 100
VECTOR_COUNT, QUERY_COUNT = 1_000_000, 500
RECALLS = (0.9, 0.95, 0.98, 0.99)

Floats: TypeAlias = NDArray[np.float32]
# A searcher takes the number of probes, and returns its CPU seconds and each query's candidates.
Searcher = Callable[[int], tuple[float, NDArray[np.int64]]]


def build_program(work: Path) -> Path:
    program = work.resolve() / "vectors"
    subprocess.run(["go", "build", "-o", program, "./retrieval/internal/cmd/benchvectors"], cwd=ROOT, check=True)
    return program


def save_vectors(work: Path, vectors: Floats, queries: Floats) -> None:
    vectors.tofile(work / "vectors.f32")
    queries.tofile(work / "queries.f32")
    (work / "dimensions").write_text(str(queries.shape[1]))


def embed_lines(logs: Path, work: Path) -> None:
    """Take the distinct lines, and then repeats up to a million. The queries are other lines."""
    timestamp = re.compile(r"^[\d:.T-]+Z ")
    texts = (log.read_text(encoding="utf-8", errors="replace") for log in sorted(logs.glob("*/*.log")))
    all_lines = [timestamp.sub("", line)[:1000] for text in texts for line in text.split("\n") if re.search("[A-Za-z]", line)]
    distinct, rng = list(dict.fromkeys(all_lines)), random.Random(1)
    queries = dict.fromkeys(rng.sample(distinct, QUERY_COUNT))
    lines = [line for line in distinct if line not in queries][:VECTOR_COUNT]
    print(len(lines), "distinct lines")
    lines += rng.sample([line for line in all_lines if line not in queries], VECTOR_COUNT - len(lines))
    (work / "lines.txt").write_text("\n".join([*lines, *queries]), encoding="utf-8")
    output = subprocess.run([build_program(work), "embed", work / "lines.txt"], check=True, stdout=subprocess.PIPE).stdout
    vectors = np.frombuffer(output, np.float32).reshape(VECTOR_COUNT + QUERY_COUNT, -1)
    save_vectors(work, vectors[:VECTOR_COUNT], vectors[VECTOR_COUNT:])


def embed_minilm(directory: Path, work: Path) -> None:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    vectors, queries = (np.asarray(model.encode(read_texts(directory / name))) for name in ("corpus.jsonl", "queries.jsonl"))
    save_vectors(work, vectors, queries)


class RecallBenchmark:
    def __init__(self, work: Path) -> None:
        import faiss

        self.work, self.dimensions = work, int((work / "dimensions").read_text())
        self.vectors = np.memmap(work / "vectors.f32", np.float32, "r").reshape(-1, self.dimensions)
        self.queries = np.fromfile(work / "queries.f32", np.float32).reshape(-1, self.dimensions)
        if not (work / "exact.npy").exists():
            np.save(work / "exact.npy", faiss.knn(self.queries, self.vectors, TOP_K, faiss.METRIC_INNER_PRODUCT)[0])
        self.score_thresholds = np.load(work / "exact.npy")[:, -1] - 1e-5

    def compute_recall(self, found: NDArray[np.int64]) -> float:
        """Count any vector that scores as well as the tenth, because ties in the top 10 are arbitrary."""
        rows = zip(found, self.queries, self.score_thresholds, strict=True)
        return (
            float(
                np.mean([min(TOP_K, np.sum(self.vectors[ids[ids >= 0]] @ query >= threshold)) for ids, query, threshold in rows])
            )
            / TOP_K
        )

    def find_min_probes(self, search: Searcher, clusters: int) -> dict[float, int]:
        """Return the probes for each reachable recall, and print the best recall."""
        probes, min_probes = 1, dict[float, int]()
        while True:
            recall = self.compute_recall(search(probes)[1])
            min_probes = {target: probes for target in RECALLS if recall >= target} | min_probes
            if len(min_probes) == len(RECALLS) or probes >= min(clusters, 128):
                print(f"recall {recall:.3f} with {probes} probes", flush=True)
                return min_probes
            probes = min(clusters, probes + 1 + probes // 4)


@contextmanager
def open_culprit_searcher(benchmark: RecallBenchmark, clusters: int, size: int) -> Iterator[Searcher]:
    files = [benchmark.work / "vectors.f32", benchmark.work / "queries.f32"]
    command = [str(arg) for arg in (build_program(benchmark.work), "search", *files, benchmark.dimensions, clusters, size)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def search(probes: int) -> tuple[float, NDArray[np.int64]]:
            assert process.stdin and process.stdout
            print(probes, file=process.stdin, flush=True)
            response = json.loads(process.stdout.readline())
            return response["seconds"], np.array(response["found"])

        yield search


def build_faiss_index(benchmark: RecallBenchmark, clusters: int, subspaces: int, bits: int) -> Path:
    """Build an IndexIVFPQ, once. For unit vectors, its L2 ranks as the dot product does."""
    import faiss
    from faiss.contrib.ivf_tools import add_preassigned

    path, clustering_path = benchmark.work / f"{clusters}-{subspaces}x{bits}.faiss", benchmark.work / f"{clusters}.npz"
    if path.exists():
        return path
    sample = benchmark.vectors[
        np.sort(np.random.default_rng(1).permutation(len(benchmark.vectors))[: max(48 * clusters, 20_000)])
    ]
    if not clustering_path.exists():
        means = faiss.Kmeans(benchmark.dimensions, clusters, niter=10)
        means.train(sample)
        np.savez(clustering_path, centroids=means.centroids, nearest=means.assign(benchmark.vectors)[1])
    quantizer = faiss.IndexFlatL2(benchmark.dimensions)
    quantizer.add(np.load(clustering_path)["centroids"])
    index = faiss.IndexIVFPQ(quantizer, benchmark.dimensions, clusters, subspaces, bits)
    index.train(sample[:: len(sample) // 20_000])
    add_preassigned(index, benchmark.vectors, np.load(clustering_path)["nearest"])
    faiss.write_index(index, str(path))
    return path


def open_faiss_searcher(benchmark: RecallBenchmark, clusters: int, size: int, bits: int) -> Searcher:
    """Return a searcher that sends all queries to a FAISS index in one batch."""
    import faiss

    plain = faiss.read_index(str(build_faiss_index(benchmark, clusters, size * 8 // bits, bits)))
    index = plain if bits == 8 else faiss.IndexIVFPQFastScan(plain)
    index.referenced_objects = [plain]  # it owns the centroids

    def search(probes: int) -> tuple[float, NDArray[np.int64]]:
        index.nprobe, threads = probes, faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)
        start = time.thread_time()
        found = index.search(benchmark.queries, CANDIDATE_COUNT)[1]
        seconds = time.thread_time() - start
        faiss.omp_set_num_threads(threads)
        return seconds, found

    return search


def compare_indexes(work: Path, all_clusters: list[int], sizes: list[int]) -> None:
    benchmark = RecallBenchmark(work)
    with ExitStack() as stack:
        runs: list[tuple[float, str, Searcher, int]] = []
        for clusters, size in ((clusters, size) for clusters in all_clusters for size in sizes):
            for name, search in {
                "culprit": stack.enter_context(open_culprit_searcher(benchmark, clusters, size)),
                "IndexIVFPQ": open_faiss_searcher(benchmark, clusters, size, 8),
                "IndexIVFPQFastScan": open_faiss_searcher(benchmark, clusters, size, 4),
            }.items():
                label = f"{name:18} {clusters:5} clusters {size:3} bytes"
                print(label, end=": ")
                runs += [
                    (recall, label, search, probes) for recall, probes in benchmark.find_min_probes(search, clusters).items()
                ]
        # Interleaving spreads the noise of machine load over all runs.
        seconds = np.min([[search(probes)[0] for _, _, search, probes in runs] for _ in range(3)], axis=0)
    for (recall, label, _, probes), elapsed in sorted(zip(runs, seconds, strict=True), key=lambda run: (run[0][0], run[1])):
        print(f"recall {recall:.2f}  {label} {probes:4} probes {elapsed / len(benchmark.queries) * 1e6:7.0f} us a query")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=("lines", "minilm", "compare"))
    parser.add_argument("directories", type=Path, nargs="+")
    parser.add_argument("--clusters", type=int, nargs="+", default=[1024])
    parser.add_argument("--bytes", type=int, nargs="+", default=[64])
    args = parser.parse_args()
    args.directories[-1].mkdir(parents=True, exist_ok=True)
    if args.command == "compare":
        compare_indexes(args.directories[0], args.clusters, args.bytes)
    else:
        {"lines": embed_lines, "minilm": embed_minilm}[args.command](*args.directories)


if __name__ == "__main__":
    main()
