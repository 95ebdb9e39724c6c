"""Times derive beside its peers, and at ten times the usual size.

    pip install -e ".[bench]"
    python -m bench [--notes FOLDER] [peers | course | verbs | scaling ...]

It prints Markdown tables. It needs pdflatex and a POSIX system, and should have the machine to itself.
"""

import argparse
import compileall
import os
import platform
import tempfile
from pathlib import Path

import derive
from bench import course, peers, scaling, verbs


def main() -> None:
    # A child's peak memory counts its parent's, so the scaling comes first.
    tables = {"scaling": scaling, "verbs": verbs, "peers": peers, "course": course}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", help="which tables to make; by default all")
    parser.add_argument("--notes", type=lambda path: Path(path).resolve(), help="a folder of real notes to check")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(tables):
        parser.error(f"there is no table named {min(unknown)}")
    compileall.compile_dir(Path(derive.__file__).parent, quiet=1)  # as installing does
    print(f"Python {platform.python_version()} on {platform.machine()}, {os.cpu_count()} cores")
    for name in arguments.tables or tables:
        print(f"\n| {' | '.join(tables[name].COLUMNS)} |\n{'|---' * len(tables[name].COLUMNS)}|")
        with tempfile.TemporaryDirectory() as folder:
            for row in (
                peers.rows(Path(folder), arguments.notes) if name == "peers" else tables[name].rows(Path(folder))
            ):
                print(f"| {' | '.join(row)} |", flush=True)


main()
