"""Embeddings: the exact index and words beside pgvector's exact scan and HNSW, on one server."""

import os
import shutil
import subprocess

from harness import data_folder

ON_NEWEST = ("env", "FOOTAGE=no", "MAKEFLAGS=", "src/tools/scripts/on-version", "18")


def run(quick: bool) -> None:
    embeddings = data_folder("embeddings/lfw.csv.gz")
    if not embeddings:
        return
    if not shutil.which("micromamba"):
        print("Skipped: needs micromamba, to install conda-forge's postgresql and pgvector.\n")
        return
    contest = [
        "src/tools/bench/vectors_contest.py",
        "quick" if quick else "full",
        embeddings.resolve(),
    ]
    subprocess.run([*ON_NEWEST, "make", "--silent", f"--jobs={os.cpu_count()}"], check=True)
    in_cluster = ["src/tools/scripts/with-cluster", "env", f"--chdir={os.getcwd()}"]
    subprocess.run([*ON_NEWEST, *in_cluster, *map(str, contest)], check=True)
