"""Time every command on a typical input and on ten times that, beside each peer that is installed.

`make bench` runs this, and docs/benchmarks.md describes the data and the table.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path

from measure import GNU_TIME, Command, Cost, Result, format_table, measure_command

ROOT = Path(__file__).resolve().parent.parent
CULPRIT = ROOT / "bin" / "culprit"
LOGJUICER = os.environ.get("LOGJUICER") or "logjuicer"
NO_MODELS = ("--embedder", "none", "--reranker", "none")
SCALES = (1, 10)
FAILED = "*/*[0-9].log"

INSTALLED = {
    "LogJuicer": bool(shutil.which(LOGJUICER)),
    "bm25s": all(map(find_spec, ("bm25s", "Stemmer"))),
    "sentence-transformers": bool(find_spec("sentence_transformers")),
    "sentence-transformers, FAISS": all(map(find_spec, ("sentence_transformers", "faiss"))),
}


@dataclass(frozen=True)
class Data:
    logs: Path
    beir: Path
    lists: Path

    def list_failed_logs(self) -> list[Path]:
        return sorted(self.logs.glob(FAILED))

    def list_logs_with_baseline(self) -> list[Path]:
        """Return the failed logs that have a passing one."""
        return [log for log in self.list_failed_logs() if get_passing_log(log).exists()]


@dataclass(frozen=True)
class Job:
    name: str
    size: float
    unit: str
    args: Command
    peers: dict[str, Command] = field(default_factory=dict)
    # These are the directories that culprit and the peer write, which each run starts without.
    output: Path | None = None
    peer_output: Path | None = None


def build_peer_command(job: str, *paths: Path) -> Command:
    return [sys.executable, ROOT / "bench" / "peers.py", job, *paths]


def get_passing_log(log: Path) -> Path:
    return log.with_suffix(".pass.log")


def select_logs(logs: list[Path], megabytes: float) -> list[Path]:
    for count, total in enumerate(accumulate(log.stat().st_size for log in logs), 1):
        if total >= megabytes * 1e6:
            return logs[:count]
    sys.exit(f"{megabytes:g} MB of logs are needed")


def write_joined_log(path: Path, logs: list[Path], megabytes: float) -> Path:
    """Write the tail of the concatenated logs, so that the last failure is complete."""
    return write_file(path, [b"".join(log.read_bytes() for log in logs)[-int(megabytes * 1e6) :]])


def read_lines(path: Path) -> list[bytes]:
    return path.read_bytes().splitlines(keepends=True)


def write_file(path: Path, parts: Iterable[bytes]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(parts))
    return path


def sample_rows(count: int, source: Path, header: int = 0) -> list[bytes]:
    """Sample rows at even intervals, so that samples of any size have the same distribution."""
    rows = read_lines(source)
    if (row_count := len(rows) - header) < count:
        sys.exit(f"{source} has {row_count} rows, expected at least {count}")
    return rows[:header] + [rows[header + n * row_count // count] for n in range(count)]


def write_queries(data: Data, count: int, work: Path) -> Path:
    """Write queries without their dates, so that they see every document, as the peers' do."""
    rows = (json.loads(row) | {"metadata": {}} for row in sample_rows(count, data.beir / "queries.jsonl"))
    return write_file(work / f"{count}-queries.jsonl", (json.dumps(row).encode() + b"\n" for row in rows))


def write_labelled_subset(data: Data, count: int, work: Path) -> Path:
    """Write a BEIR directory with `count` training labels, and no corpus."""
    write_file(work / "beir" / "qrels" / "train.tsv", sample_rows(count, data.beir / "qrels" / "train.tsv", header=1))
    return Path(shutil.copy(data.beir / "queries.jsonl", work / "beir")).parent


def build_index(directory: Path, corpus: Path, *flags: str) -> Command:
    """Build an index outside the timed region, and return the flags that open it."""
    subprocess.run([CULPRIT, "index", "--index", directory, "--jsonl", corpus, *flags], check=True, capture_output=True)
    return ["--index", directory, *flags]


def list_analyze_jobs(data: Data, scale: int, work: Path) -> Iterator[Job]:
    for megabytes in (0.5 * scale, 5 * scale):
        log = write_joined_log(work / "failed.log", select_logs(data.list_failed_logs(), megabytes), megabytes)
        yield Job("analyze", megabytes, "MB", ["analyze", log], {"LogJuicer": [LOGJUICER, "errors", log]})
    megabytes = 0.5 * scale
    logs = select_logs(data.list_logs_with_baseline(), megabytes)
    log, passing_log = (
        write_joined_log(work / "failed.log", logs, megabytes),
        write_joined_log(work / "passed.log", list(map(get_passing_log, logs)), megabytes),
    )
    diff: Command = [LOGJUICER, "diff", passing_log, log]
    yield Job("analyze --baseline", megabytes, "MB", ["analyze", "--baseline", passing_log, log], {"LogJuicer": diff})


def list_sparse_jobs(data: Data, scale: int, work: Path) -> Iterator[Job]:
    count, culprit_output, peer_output = 1600 * scale, work / "culprit", work / "peer"
    corpus = write_file(work / "corpus.jsonl", sample_rows(count, data.beir / "corpus.jsonl"))
    index: Command = ["index", "--index", culprit_output, "--jsonl", corpus, *NO_MODELS]
    yield Job(
        "index, no models",
        count,
        "documents",
        index,
        {"bm25s": build_peer_command("bm25s-index", corpus, peer_output)},
        culprit_output,
        peer_output,
    )
    yield Job("index, nothing new", count, "documents", index)
    for name, query_count in (("search, no models", 1), ("search, 100 queries, no models", 100)):
        queries = write_queries(data, query_count, work)
        search: Command = ["search", "--index", culprit_output, "--queries", queries, "--top", "10", *NO_MODELS]
        yield Job(name, count, "documents", search, {"bm25s": build_peer_command("bm25s-search", queries, peer_output)})


def list_dense_jobs(data: Data, scale: int, work: Path) -> Iterator[Job]:
    count = 50 * scale
    culprit_output, peer_output = work / "culprit", work / "peer"
    peer_name = "sentence-transformers, FAISS"
    corpus = write_file(work / "corpus.jsonl", sample_rows(count, data.beir / "corpus.jsonl"))
    index: Command = ["index", "--index", culprit_output, "--jsonl", corpus]
    yield Job(
        "index",
        count,
        "documents",
        index,
        {peer_name: build_peer_command("dense-index", corpus, peer_output)},
        culprit_output,
        peer_output,
    )
    queries = write_queries(data, scale, work)
    search: Command = ["search", "--index", culprit_output, "--queries", queries, "--top", "10"]
    yield Job("search", scale, "queries", search, {peer_name: build_peer_command("dense-search", queries, peer_output)})
    yield Job("analyze --index", count, "documents", ["analyze", "--index", culprit_output, data.list_failed_logs()[0]])


def list_rerank_jobs(data: Data, scale: int, work: Path) -> Iterator[Job]:
    lists = write_file(work / "lists.jsonl", sample_rows(10 * scale, data.lists))
    pairs = sum(len(json.loads(row)["passages"]) for row in read_lines(lists))
    yield Job(
        "rerank", pairs, "pairs", ["rerank", "--lists", lists], {"sentence-transformers": build_peer_command("rerank", lists)}
    )
    yield Job("models", 1, "both, from the cache", ["models", "--into", work / "models"], output=work / "models")


def list_training_jobs(data: Data, scale: int, work: Path) -> Iterator[Job]:
    out, labels = work / "trained", 62 * scale
    full_index = [
        *build_index(work / "whole", data.beir / "corpus.jsonl", *NO_MODELS),
        "--beir",
        write_labelled_subset(data, labels, work),
    ]
    yield Job("eval, no models", labels, "queries", ["eval", *full_index, "--split", "train"])
    yield Job("train ranker", labels, "labels", ["train", "ranker", *full_index, "--trained", out], output=out)
    count = 300 * scale
    partial_index = build_index(
        work / "part", write_file(work / "corpus.jsonl", sample_rows(count, data.beir / "corpus.jsonl")), *NO_MODELS
    )
    yield Job("train embedder", count, "documents", ["train", "embedder", *partial_index, "--trained", out], output=out)
    lists = write_file(work / "lists.jsonl", sample_rows(29 * scale, data.lists))
    fine_tune: Command = ["train", "reranker", "--lists", lists, "--epochs", "1", "--out", out]
    yield Job("train reranker, one epoch", 29 * scale, "lists", fine_tune, output=out)


def list_tune_jobs(data: Data, scale: int, work: Path) -> Iterator[Job]:
    """Use four-word documents, because tune needs at least 10,000 vectors, which must be embedded first."""
    count, words = (
        10_500 * scale,
        [word for row in read_lines(data.beir / "corpus.jsonl") for word in json.loads(row)["text"].split()],
    )
    starts = range(0, len(words), len(words) // count)[:count]
    rows = ({"_id": str(n), "text": " ".join(words[n : n + 4])[:30]} for n in starts)
    corpus = write_file(work / "corpus.jsonl", (json.dumps(row).encode() + b"\n" for row in rows))
    yield Job("tune", count, "vectors", ["tune", *build_index(work / "index", corpus)])


def measure_server_commands(data: Data, cpu: bool) -> list[tuple[Result, Result]]:
    """Have Go's BenchmarkServed time the commands that call a server, since the loopback ones are in Go."""
    logs = {"CULPRIT_BENCH_LOGS": str(data.logs / FAILED), "CULPRIT_BENCH_ISSUES": str(data.beir / "corpus.jsonl")}
    command = ["go", "test", "./cmd/culprit", "-run", "^$", "-bench", "BenchmarkServed", "-benchtime", "1x"]
    process = subprocess.run(
        command, cwd=ROOT, env=os.environ | logs | {"CULPRIT": str(CULPRIT)}, stdout=subprocess.PIPE, text=True, check=False
    )
    if process.returncode:
        sys.exit(process.stdout)
    results: dict[str, list[Result]] = defaultdict(list)
    line = r"BenchmarkServed/(\S+)/(\S+)/(\d+)\S*\s+1\s+(\S+) ns/op\s+(\S+) cpu-ns/op\s+(\S+) peak-KiB"
    for name, unit, size, wall_ns, cpu_ns, peak in re.findall(line, process.stdout):
        cost = Cost(float(cpu_ns if cpu else wall_ns) / 1e9, float(peak))
        results[name].append(Result(name.replace("_", " "), int(size), unit.replace("_", " "), cost))
    return [(typical, large) for typical, large in results.values()]


Group = Callable[[Data, int, Path], Iterator[Job]]
GROUPS: dict[str, Group] = {
    "analyze": list_analyze_jobs,
    "sparse": list_sparse_jobs,
    "dense": list_dense_jobs,
    "rerank": list_rerank_jobs,
    "learn": list_training_jobs,
    "tune": list_tune_jobs,
}


def run_group(group: Group, data: Data, scale: int, cpu: bool) -> list[Result]:
    results = []
    with tempfile.TemporaryDirectory() as work:
        for job in group(data, scale, Path(work)):
            cost = measure_command([CULPRIT, *job.args], cpu, job.output)
            print(f"{job.name}, {job.size:g} {job.unit}: {cost}", file=sys.stderr)
            peers = {
                name: measure_command(command, cpu, job.peer_output) for name, command in job.peers.items() if INSTALLED[name]
            }
            results.append(Result(job.name, job.size, job.unit, cost, peers))
    return results


def parse_existing_path(path: str) -> Path:
    if not path or not Path(path).exists():
        raise argparse.ArgumentTypeError(f"{path!r} does not exist: set LOGS, BEIR and LISTS as docs/benchmarks.md says")
    return Path(path).resolve()


def main() -> None:
    groups = [*GROUPS, "served"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--logs", type=parse_existing_path, required=True, help="a directory of SET/N.log, some with a SET/N.pass.log"
    )
    parser.add_argument("--beir", type=parse_existing_path, required=True, help="a BEIR directory of at least 16,000 issues")
    parser.add_argument("--lists", type=parse_existing_path, required=True, help="at least 290 MS MARCO rows")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, which a busy machine disturbs less")
    parser.add_argument("--only", nargs="+", choices=groups, default=groups)
    args = parser.parse_args()
    data = Data(args.logs, args.beir, args.lists)
    if not data.list_logs_with_baseline():
        parser.error(f"{data.logs} has no SET/N.log with a SET/N.pass.log")
    if not GNU_TIME:
        parser.error("GNU time is needed, as time or gtime")

    pairs: list[tuple[Result, Result]] = []
    for name in args.only:
        if name == "served":
            pairs += measure_server_commands(data, args.cpu)
        else:
            typical, large = (run_group(GROUPS[name], data, scale, args.cpu) for scale in SCALES)
            pairs += zip(typical, large, strict=True)
    print(format_table(pairs))
    print(f"\n{'CPU' if args.cpu else 'Wall'} time, on {os.cpu_count()} cores.")
    if missing := [name for name, installed in INSTALLED.items() if not installed]:
        print(f"Skipped, as not installed: {'; '.join(missing)}.")


if __name__ == "__main__":
    main()
