"""Running the command for a benchmark, and reading its reports."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Report = dict[str, Any]
PATIENCE = float(os.environ.get("YOKE_BENCH_PATIENCE", "3600"))  # seconds, for any one program
ROOT = Path(__file__).resolve().parent.parent


def make_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser that knows --yoke."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--yoke", type=os.path.abspath, default=str(ROOT / "build" / "yoke"))
    return parser


def capture(command: list[str]) -> str:
    """The standard output of a command, which must succeed."""
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, check=False, timeout=PATIENCE
        )
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}")
    if done.returncode:
        sys.exit(f"{' '.join(command)}: status {done.returncode}: {done.stderr.strip()}")
    return done.stdout


def run_for_json(command: list[str], option: str = "--report") -> Report:
    """Run an app, and return the file that `option` has it write."""
    with tempfile.NamedTemporaryFile() as file:
        capture([*command, "--quiet", option, file.name])
        report: Report = json.loads(Path(file.name).read_text(encoding="utf-8"))
    return report


def rate_of(report: Report) -> float:
    return float(report["rate"]["value"])


def tool(yoke: str, name: str) -> str:
    """A program that is built with the command."""
    return str(Path(yoke).parent / "bench" / name)


def race(yoke: str, job: list[str], ways: dict[str, list[str]], rounds: int) -> dict[str, Report]:
    """Run a job with each list of options through `yoke compare`, and return its entries."""
    command = [yoke, "compare", *job, "--schedulers=", f"--repeat={rounds}"]
    command += [f"--with={name}={shlex.join(options)}" for name, options in ways.items()]
    return {entry["name"]: entry for entry in run_for_json(command)["runs"]}


def mpirun(ranks: int) -> list[str]:
    return ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(ranks)]
