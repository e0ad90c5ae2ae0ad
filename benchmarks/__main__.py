"""Run, in sequence, the benchmarks that need no external data.

python -m benchmarks [NAME...]
"""

import subprocess
import sys

DEFAULT_BENCHMARKS = [
    *("load", "parse", "cascades", "link", "ego", "annotate", "search", "spread"),
    *("workbench", "commands", "commands --api --shape prolific", "commands --api --shape crowd"),
]

for benchmark in sys.argv[1:] or DEFAULT_BENCHMARKS:
    print(f"\n== {benchmark}", flush=True)
    subprocess.run([sys.executable, "-m", *f"benchmarks.{benchmark}".split()], check=True)
