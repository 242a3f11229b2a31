"""Every timing in docs/speed.md: `python benchmarks/everything.py [NAME ...]`."""

import subprocess
import sys
from pathlib import Path

NAMES = "calls cells stress fits unit_prices importing workbooks commands pages"

if __name__ == "__main__":
    for name in sys.argv[1:] or NAMES.split():
        print(f"\n== {name}", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
