#!/usr/bin/env python3
"""Times every app beside its peers, and writes the tables of docs/performance.md.

    bench/run.py --peers FOLDER --write      all of it
    bench/run.py stencil                     one app, with its tables printed
    bench/run.py --parts split,peers tree    some parts of the cases whose names begin so
    bench/run.py --parts= --write            only the tables, from bench/results.json

FOLDER may hold these, or links to them. A peer that is missing is left out.

    nbody                      NVIDIA's sample
    npb-gpu.B, npb-omp.B, ...  NAS CG of that class, from NPB-GPU and NPB-CPP
    portable-*                 from bench/build-portable
    mb-mpi, mb-beagle, beagle  from bench/build-mrbayes
    DS1.fasta, carnivores.phy  two published alignments
    tp06.cellml                for Myokit; see bench/myokit_peer.py

LAMMPS is `lmp` on the PATH. A program that takes over an hour, or YOKE_BENCH_PATIENCE seconds, has
failed.
"""

import argparse
import contextlib
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import inputs
import scaling
import tables
from cases import CASES, Case
from parts import PARTS
from peers import PEERS
from runs import ROOT, Report, capture, make_parser, rate_of, run_for_json, tool
from trial import Trial

Task = Callable[[], dict[str, Report | None]]


def inspect_machine(args: argparse.Namespace) -> None:
    job = [args.yoke, "stencil", "--size=8", "--steps=1", "--no-cache"]
    report = run_for_json(job)
    gpus = [device["model"] for device in report["devices"] if device["kind"] == "gpu"]
    teams = run_for_json([*job, "--sched=cpu"])["devices"]
    args.cores, args.gpus = sum(team["threads"] for team in teams), len(gpus)
    hardware = " and ".join([*gpus, f"{args.cores} cores of {teams[0]['model']}"])
    args.machine = f"{hardware}; Yoke {report['version']}"
    pinned = ["env", "OMP_PROC_BIND=spread", "OMP_PLACES=cores", tool(args.yoke, "ceilings")]
    args.ceilings = json.loads(capture(pinned))


def time_part(part: str, trial: Trial) -> dict[str, Report | None]:
    return {"split" if part == "alone" else part: PARTS[part](trial)}


def time_peers(kind: str, trial: Trial) -> dict[str, Report | None]:
    """Yoke's rate is kept with each, since they must be from one run."""
    return {
        f"peer {peer.name}": {
            "rate": peer.rate,
            "own": rate_of(trial.once(peer.against)),
            "against": peer.against,
            "goal": peer.goal,
        }
        for peer in PEERS[kind](trial)
    }


def tasks_of(args: argparse.Namespace, case: Case) -> Iterator[Task]:
    parts = [part for part in case.parts.split() if part in args.parts]
    peers = case.peers.split() if "peers" in args.parts else []
    if (parts or peers) and (job := inputs.expand(case.job, args.yoke, args.peers)):
        trial = Trial(args, case, job, args.cores, args.gpus)
        yield from (partial(time_part, part, trial) for part in parts)
        yield from (partial(time_peers, kind, trial) for kind in peers)


def all_tasks(args: argparse.Namespace) -> Iterator[tuple[str, Task]]:
    def wanted(name: str, app: str) -> bool:
        return not args.names or app in args.names or name.startswith(tuple(args.names))

    yield "machine", lambda: {"ceilings": args.ceilings}
    for case in CASES:
        if wanted(case.name, case.app):
            yield from ((case.name, task) for task in tasks_of(args, case))
    for job in scaling.MEASURED if "ranks" in args.parts else []:
        if wanted(job.name, job.app):
            yield job.name, partial(scaling.measure, args, job)


def save(path: Path, text: str) -> None:
    draft = path.with_name(f"{path.name}.part")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def save_results(path: Path, results: tables.Results) -> None:
    """A line for each record, with five digits to a figure."""
    short = json.loads(json.dumps(results), parse_float=lambda text: float(f"{float(text):.5g}"))
    lines = (json.dumps({key: short[key]}, ensure_ascii=False)[1:-1] for key in sorted(short))
    save(path, "{\n" + ",\n".join(lines) + "\n}\n")


def measure(args: argparse.Namespace, results: tables.Results) -> bool:
    """A part that fails is reported, and the rest go on. False if any did."""
    inspect_machine(args)
    sound = True
    for name, task in all_tasks(args):
        start = time.monotonic()
        try:
            records = task()
        except (SystemExit, Exception) as failure:
            print(f"{name}: {failure!r}", file=sys.stderr)
            sound = False
            continue
        for part, record in records.items():
            if record:
                results[f"{name}: {part}"] = {**record, "machine": args.machine}
        if records:
            print(f"{time.monotonic() - start:5.1f} s  {name}:", *records, file=sys.stderr)
        if args.results:
            save_results(args.results, results)
    return sound


def parse() -> argparse.Namespace:
    def absolute(text: str) -> Path:
        return Path(text).resolve()

    every_part = [*PARTS, "peers", "ranks"]
    parser = make_parser(__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="apps, or how the names of cases begin (all)")
    add("--parts", default=",".join(every_part), help="with commas (%(default)s)")
    add("--peers", type=absolute, default=Path(os.devnull), metavar="FOLDER")
    add("--seconds", type=float, default=1, help="length of a run of G or H (1)")
    add("--rounds", type=int, default=9, help="runs of G and of H (9)")
    add("--policies", default="dmdas,dmdar,lws,eager", help="StarPU's (%(default)s)")
    add("--results", type=absolute, metavar="FILE", help="add the figures to this JSON file")
    add("--write", action="store_true", help="add them to bench/results.json, and write the docs")
    args = parser.parse_args()
    args.parts = set(filter(None, args.parts.split(",")))
    if args.parts - set(every_part) or args.rounds < 1 or not args.seconds > 0:
        parser.error(f"give positive rounds and seconds, and parts from {', '.join(every_part)}")
    for name in args.names:
        known = {word for case in CASES for word in (case.app, case.name)}
        if not any(
            word.startswith(name) for word in known | {job.name for job in scaling.MEASURED}
        ):
            parser.error(f"no app or case is called {name}")
    if args.write:
        args.results = args.results or ROOT / "bench" / "results.json"
    return args


def main() -> None:
    args = parse()
    kept = args.results and args.results.exists()
    results = json.loads(args.results.read_text(encoding="utf-8")) if kept else {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        sound = not args.parts or measure(args, results)
    made = tables.make(results) | scaling.make_tables(args.yoke, results)
    if args.write:
        page = ROOT / "docs" / "performance.md"
        save(page, tables.insert(page.read_text(encoding="utf-8"), made))
    else:
        print("\n\n".join(f"{name}\n\n{table}" for name, table in made.items() if table))
    sys.exit(not sound)


if __name__ == "__main__":
    main()
