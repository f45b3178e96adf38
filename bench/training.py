"""Measure how well and how fast culprit fine-tunes a reranker.

    make && python bench/training.py speed TRAIN.jsonl VALIDATION.jsonl
    python bench/training.py quality LISTS.jsonl [--reranker DIR] [--tokens 0]
    python bench/training.py agree LISTS.jsonl --reranker DIR

Lists are MS MARCO rows. `speed` and `agree` need sentence-transformers.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

CULPRIT = os.environ.get("CULPRIT", str(Path(__file__).resolve().parent.parent / "bin/culprit"))
DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
MAX_TOKENS = 256
SAMPLES_PER_STEP = 4

Row = dict[str, Any]
# Trainers yield each model that they make, with the CPU seconds that it took.
Models = Iterator[tuple[float, Path]]


def read_lists(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def get_texts(row: Row) -> list[str]:
    return [passage["passage_text"] for passage in row["passages"]]


def get_relevance(row: Row) -> list[bool]:
    return [passage.get("is_selected", passage.get("grade", 0)) > 0 for passage in row["passages"]]


def score_lists(lists: Path, reranker: str, tokens: int, precision: str = "int8") -> list[list[float]]:
    flags = [f"--lists={lists}", f"--reranker={reranker}", f"--max-tokens={tokens}", f"--precision={precision}"]
    process = subprocess.run([CULPRIT, "rerank", *flags], capture_output=True, text=True, check=True)
    return [json.loads(line)["scores"] for line in process.stdout.splitlines()]


def measure_quality(lists: Path, reranker: str, tokens: int) -> dict[str, float]:
    """Skip lists without a relevant passage. Ties rank the irrelevant passage first."""
    ranks = []
    for row, row_scores in zip(read_lists(lists), score_lists(lists, reranker, tokens), strict=True):
        ranked = [
            is_relevant for _, is_relevant in sorted(zip((-score for score in row_scores), get_relevance(row), strict=True))
        ]
        if any(ranked):
            ranks.append(ranked.index(True) + 1)
    return {
        "top-1": statistics.fmean(rank <= 1 for rank in ranks),
        "top-3": statistics.fmean(rank <= 3 for rank in ranks),
        "MRR@10": statistics.fmean(1 / rank if rank <= 10 else 0 for rank in ranks),
    }


def train_culprit(args: argparse.Namespace, temporary_directory: Path) -> Models:
    """Each model is a whole process, with the default settings but for its epochs and --flags."""
    for epochs in args.epochs:
        out, before = temporary_directory / f"culprit-{epochs}", os.times()
        flags = [f"--lists={args.files[0]}", f"--validation={os.devnull}", f"--epochs={epochs}", f"--out={out}", "--budget=0"]
        flags += args.flags.split()
        subprocess.run([CULPRIT, "train", "reranker", "--device=cpu", *flags], capture_output=True, check=True)
        after = os.times()
        yield after.children_user + after.children_system - before.children_user - before.children_system, out


def train_peer(args: argparse.Namespace, temporary_directory: Path) -> Models:
    """The same samples and loss, with the optimizer of sentence-transformers' trainer. Only the steps are timed."""
    import torch
    from sentence_transformers import CrossEncoder
    from sentence_transformers.cross_encoder.losses import ListNetLoss
    from transformers import get_linear_schedule_with_warmup

    torch.manual_seed(1)
    rng, rows = (
        random.Random(1),
        [row for row in read_lists(args.files[0]) if any(get_relevance(row)) and not all(get_relevance(row))],
    )
    order = [row for _ in range(1 + args.steps * SAMPLES_PER_STEP // len(rows)) for row in rng.sample(rows, len(rows))]
    model = CrossEncoder(DEFAULT_RERANKER, device="cpu", max_length=MAX_TOKENS)
    if args.peer_layers:
        bert = model.model.bert
        for frozen in [bert.embeddings, *bert.encoder.layer[: -args.peer_layers]]:
            frozen.requires_grad_(False)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    loss, optimizer = ListNetLoss(model), torch.optim.AdamW(weights, lr=args.peer_rate, weight_decay=0, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, args.steps // 10, args.steps)
    model.train()
    cpu_seconds = 0.0
    for step in range(1, args.steps + 1):
        start = time.process_time()
        for row in (order.pop() for _ in range(SAMPLES_PER_STEP)):
            positives, negatives = (
                [text for text, r in zip(get_texts(row), get_relevance(row), strict=True) if r == relevance]
                for relevance in (True, False)
            )
            sample = [rng.choice(positives), *rng.sample(negatives, min(len(negatives), 9))]
            targets = torch.tensor([40.0] + [-40.0] * (len(sample) - 1))
            (loss([[row["query"]], [sample]], [targets]) / SAMPLES_PER_STEP).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        cpu_seconds += time.process_time() - start
        if step % (args.steps // 3) == 0:
            model.save_pretrained(str(temporary_directory / f"peer-{step}"))
            yield cpu_seconds, temporary_directory / f"peer-{step}"


def measure_speed(args: argparse.Namespace, temporary_directory: Path) -> None:
    """Every model is scored by culprit, outside the timed region."""
    trainers = {"culprit": train_culprit, "sentence-transformers": train_peer}
    for name in args.only or trainers:
        for seconds, directory in trainers[name](args, temporary_directory):
            mrr = measure_quality(args.files[1], str(directory), MAX_TOKENS)["MRR@10"]
            print(f"{name:22} {seconds:6.0f} CPU seconds  MRR@10 {mrr:.3f}", flush=True)


def measure_agreement(lists: Path, reranker: str) -> None:
    from sentence_transformers import CrossEncoder

    model = CrossEncoder(reranker, device="cpu", max_length=MAX_TOKENS)
    peer_scores = [
        float(score) for row in read_lists(lists) for score in model.predict([(row["query"], t) for t in get_texts(row)])
    ]
    for precision in ("fp32", "int8"):
        culprit_scores = [score for row in score_lists(lists, reranker, MAX_TOKENS, precision) for score in row]
        max_difference = max(abs(a - b) for a, b in zip(culprit_scores, peer_scores, strict=True))
        correlation = statistics.correlation(culprit_scores, peer_scores)
        print(f"{precision}: within {max_difference:.5f} of sentence-transformers, correlation {correlation:.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["speed", "quality", "agree"])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--reranker", default=DEFAULT_RERANKER)
    parser.add_argument(
        "--tokens", type=int, default=MAX_TOKENS, help="token limit of a pair for `quality`; 0 is the model's limit"
    )
    parser.add_argument("--only", action="append", choices=["culprit", "sentence-transformers"])
    parser.add_argument("--epochs", type=float, nargs="+", default=[0.25, 0.5], help="epochs of each of culprit's runs")
    parser.add_argument("--flags", default="", help="extra flags for each of culprit's runs")
    parser.add_argument("--steps", type=int, default=90, help="steps of the peer's run")
    parser.add_argument("--peer-rate", type=float, default=5e-5)
    parser.add_argument("--peer-layers", type=int, default=0, help="number of the peer's top layers to train")
    args = parser.parse_args()
    if args.job == "speed":
        with tempfile.TemporaryDirectory() as temporary_directory:
            measure_speed(args, Path(temporary_directory))
    elif args.job == "quality":
        print(
            "  ".join(f"{name} {value:.3f}" for name, value in measure_quality(args.files[0], args.reranker, args.tokens).items())
        )
    else:
        measure_agreement(args.files[0], args.reranker)


if __name__ == "__main__":
    main()
