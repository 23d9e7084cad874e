#!/usr/bin/python3
"""Runs the benchmarks: each bench_NAME.py beside this file has a function run(quick)."""

import argparse
import importlib
from pathlib import Path

from harness import OUTPUT


def main() -> None:
    names = sorted(
        path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
    )
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=["quick", "full"], required=True)
    parser.add_argument("only", nargs="*", help=f"some of: {', '.join(names)}")
    arguments = parser.parse_args()
    for name in set(arguments.only) - set(names):
        parser.error(f"no benchmark {name}; there are: {', '.join(names)}")

    OUTPUT.mkdir(parents=True, exist_ok=True)
    for name in arguments.only or names:
        print(f"## {name}\n", flush=True)
        importlib.import_module(f"bench_{name}").run(arguments.size == "quick")


if __name__ == "__main__":
    main()
