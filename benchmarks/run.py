"""Run every benchmark in this folder in turn, or those named.

ENOSE_DATA=FOLDER python benchmarks/run.py [NAME...]
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

FOLDER = Path(__file__).parent
HELPERS = {"common", "da4ml_design", "run", "trial"}


def benchmarks() -> list[str]:
    return sorted({script.stem for script in FOLDER.glob("*.py")} - HELPERS)


def passes(name: str) -> bool:
    print(f"\n## {name}", flush=True)
    began = time.perf_counter()
    done = subprocess.run([sys.executable, FOLDER / f"{name}.py"], check=False)
    print(f"\n`{name}` took {time.perf_counter() - began:.0f} s.", flush=True)
    return done.returncode == 0


if __name__ == "__main__":
    known = benchmarks()
    parser = argparse.ArgumentParser(description="Run benchmarks, and print their tables.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(known)}; default all")
    names = parser.parse_args().names or known
    if strange := [name for name in names if name not in known]:
        parser.error(f"no benchmark is called {strange[0]}; choose from {', '.join(known)}")
    if failed := [name for name in names if not passes(name)]:
        sys.exit(f"Failed: {', '.join(failed)}")
