"""Running the command for a benchmark, and reading its reports."""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Report = dict[str, Any]


def make_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser that knows --yoke."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--yoke", default=str(Path(__file__).resolve().parent.parent / "build" / "yoke")
    )
    return parser


def capture(command: list[str]) -> str:
    """The standard output of a command, which must succeed."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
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


def rate_of(command: list[str]) -> float:
    return float(run_for_json(command)["rate"]["value"])


def race(
    yoke: str, job: list[str], ways: dict[str, list[str]], rounds: int, launcher: str = ""
) -> dict[str, Report]:
    """Run a job with each list of options through `yoke compare`, and return its entries."""
    command = [yoke, "compare", *job, "--schedulers=", f"--repeat={rounds}", "--launcher", launcher]
    command += [f"--with={name}={shlex.join(options)}" for name, options in ways.items()]
    return {entry["name"]: entry for entry in run_for_json(command)["runs"]} if ways else {}


def print_goal(name: str, value: float, goal: float, note: str = "") -> None:
    print(f"{name:22}{value:7.3f}   goal {goal}{note}: {'met' if value >= goal else 'short'}")
