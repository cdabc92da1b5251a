#!/usr/bin/env python3
"""Times one of Yoke's problems in Kokkos, OpenMP target, RAJA and OCCA, and checks their answers.

    bench/build-portable build-portable 90
    bench/portable.py build-portable stencil --size=768
    bench/portable.py build-portable lj --atoms=10000 --method=all-pairs
    bench/portable.py build-portable vorticity --size=4097 --poisson=jacobi
    bench/portable.py build-portable cg --class=B
    bench/portable.py --seconds 0 build-portable       checks all four at tiny sizes

A job is Yoke's arguments, without --steps. Yoke runs it for a few steps, and its report gives the
programs their parameters and the answer to match. Rates are in the unit of Yoke's, without set-up.
A program that was built for host cores has "-host" after its framework's name.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from runs import Report, capture, make_parser, run_for_json

STEPS = 8  # one for each launch shape
TOLERANCE = 1e-10  # relative
STENCIL_TOLERANCE = 1e-13  # a step changes a large field very little
TINY_JOBS = [
    ["stencil", "--size=37x13x11"],
    ["lj", "--atoms=301", "--method=all-pairs"],
    ["vorticity", "--size=67", "--re=400", "--poisson=jacobi"],
    ["cg", "--class=S"],
]


def find_programs(folder: Path, problem: str) -> dict[Path, Report]:
    """Those that have this problem, with what each says of itself."""
    paths = [path for path in sorted(folder.resolve().glob("portable-*")) if path.is_file()]
    described = {
        path: json.loads(capture([str(path), "--describe"]))
        for path in paths
        if os.access(path, os.X_OK)
    }
    return {path: about for path, about in described.items() if problem in about["problems"]}


def arguments_for(problem: str, given: Report, start: str) -> list[object]:
    """From Yoke's parameters. Empty for a variant of the problem that the programs lack."""
    if problem == "stencil" and given["precision"] == "double":
        return list(given["size"])
    if problem == "lj" and given["method"] == "all-pairs" and not given["damping"]:
        reduced = given["mass"] == given["epsilon"] == given["sigma"] == 1
        return [start, given["cutoff"], given["dt"]] if reduced else []
    if problem == "vorticity" and given["poisson"] == "jacobi":
        return [given["size"], given["re"], given["sweeps"]]
    if problem == "cg" and "nonzer" in given:
        return [given["rows"], given["nonzer"], given["shift"]]
    return []


def check(name: str, job: list[str], answer: Report, result: Report) -> None:
    for key, value in answer.items():
        wanted = result["exact_peak" if key == "peak" else key]
        allowed = STENCIL_TOLERANCE if job[0] == "stencil" else TOLERANCE * abs(wanted)
        if not abs(value - wanted) <= allowed:
            sys.exit(
                f"{' '.join(job)}: after {STEPS} steps, {name} has {key} {value!r},"
                f" but Yoke has {wanted!r}"
            )


def rates(folder: Path, job: list[str], seconds: float, yoke: str) -> dict[str, float]:
    """Each framework's rate over about `seconds`, if it has this job. Exits on a wrong answer."""
    problem = job[0]
    programs = find_programs(folder, problem)
    if not programs:
        return {}
    gpu = any(about["gpu"] for about in programs.values())
    command = [yoke, *job, "--no-cache"]
    report = run_for_json([*command, f"--steps={STEPS}", f"--sched={'gpu' if gpu else 'cpu'}"])
    found = {}
    with tempfile.NamedTemporaryFile(suffix=".data") as start:
        arguments = arguments_for(problem, report["parameters"], start.name)
        if not arguments:
            return {}
        if problem == "lj":
            capture([*command, "--steps=0", "--sched=cpu", "--quiet", "--output", start.name])
        for path in programs:
            output = capture([str(word) for word in (path, problem, STEPS, seconds, *arguments)])
            run = json.loads(output.splitlines()[-1])
            name = run["framework"] + ("" if run["gpu"] else "-host")
            check(name, job, run["answer"], report["result"])
            found[name] = float(run["rate"]["value"])
    return found


def main() -> None:
    parser = make_parser(__doc__)
    add = parser.add_argument
    add("--seconds", type=float, default=1, help="to time each program for (1)")
    add("folder", type=Path, help="as given to bench/build-portable")
    add("job", nargs=argparse.REMAINDER, help="Yoke's arguments (four tiny jobs)")
    args = parser.parse_args()
    for job in [args.job] if args.job else TINY_JOBS:
        found = rates(args.folder, job, args.seconds, args.yoke)
        if not found:
            sys.exit(f"no program in {args.folder} has the job {' '.join(job)}")
        for name, rate in found.items():
            print(f"{job[0]:11}{name:13}{rate:12.4g}   the answer matches Yoke's")


if __name__ == "__main__":
    main()
