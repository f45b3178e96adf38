"""Measure the `infrastructure` verdicts that culprit gives from each log alone.

    python3 bench/verdicts.py [--culprit bin/culprit] [--list] DIRECTORY...

A directory holds logs and a cases.jsonl, whose rows name a `log` and may label it
`intermittent`. --list shows each miss, and each verdict that no label confirms.
"""

import argparse
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Case:
    log: Path
    intermittent: bool | None
    infrastructure: bool
    headline: str


def classify_log(culprit: str, log: Path, intermittent: bool | None) -> Case:
    """Count a log as infrastructure if any of its failures gets that verdict."""
    command = [culprit, "analyze", "--format", "json", str(log)]
    report = subprocess.run(command, capture_output=True, check=True).stdout
    failures = json.loads(report)["failures"]
    infrastructure = any(f["verdict"]["class"] == "infrastructure" for f in failures)
    return Case(log, intermittent, infrastructure, failures[0]["headline"] if failures else "")


def format_fraction(part: int, total: int) -> str:
    return f"{part} of {total}" + (f" ({part / total:.1%})" if total else "")


def measure_verdicts(culprit: str, directory: Path, list_misses: bool) -> None:
    lines = (directory / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    cases = [classify_log(culprit, directory / r["log"], r.get("intermittent")) for r in rows]
    infrastructure = [case for case in cases if case.infrastructure]
    print(f"{directory.name}: {format_fraction(len(infrastructure), len(cases))} are infrastructure")
    if any(case.intermittent is not None for case in cases):
        correct_count = sum(bool(case.intermittent) for case in infrastructure)
        intermittent = sum(bool(case.intermittent) for case in cases)
        print(f"  labelled intermittent: {format_fraction(correct_count, len(infrastructure))}")
        print(f"  intermittent logs covered: {format_fraction(correct_count, intermittent)}")
    for case in cases:
        if list_misses and case.infrastructure != bool(case.intermittent):
            outcome = "blamed" if case.infrastructure else "missed"
            print(f"  {outcome} {case.log.name}: {case.headline[:120]!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--culprit", default="bin/culprit")
    parser.add_argument("--list", action="store_true", help="show the logs to read")
    parser.add_argument("directories", nargs="+", type=Path)
    args = parser.parse_args()
    for directory in args.directories:
        measure_verdicts(args.culprit, directory, args.list)


if __name__ == "__main__":
    main()
