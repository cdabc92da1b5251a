#!/usr/bin/env python3
"""Runs each app on random sizes, schedulers, moves, ranks and surroundings.

Each answer must be that of the cores alone, within the tolerance that the report gives. A failure
prints the two commands.
"""

import argparse
import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

MPIRUN = "mpirun --oversubscribe --allow-run-as-root"
SURROUNDINGS = [
    "env OMP_PROC_BIND=true OMP_NUM_THREADS=3",
    "env STARPU_SCHED=eager STARPU_NCPU=1",
    "env HOME=/proc XDG_CACHE_HOME=",
    "env YOKE_SIMD=plain",
    f"taskset -c {min(os.sched_getaffinity(0))}",
]


def size(draw, least, most):
    """As likely small as large."""
    return round(least * (most / least) ** draw.random())


def write_alignment(draw, taxa, sites):
    sequence = draw.choices("ACGT", k=sites)
    with open("in.fasta", "w", encoding="utf-8") as file:
        for taxon in range(taxa):
            sequence = [draw.choice("ACGT") if draw.random() < 0.1 else s for s in sequence]
            file.write(f">t{taxon}\n{''.join(sequence)}\n")


def stencil(draw):
    sides = "x".join(str(size(draw, 1, 90)) for _ in range(3))
    return f"--size {sides} --steps {size(draw, 20, 600)}"


def nbody(draw):
    method = draw.choice(["direct", "tree"])
    return f"--bodies {size(draw, 20, 3000)} --steps {size(draw, 15, 40)} --method {method}"


def lj(draw):
    method = draw.choice(["cells", "cells", "all-pairs"])
    stirred = draw.choice(["", " --thermostat langevin --temperature 2"])
    atoms = size(draw, 200, 9000 if method == "cells" else 2000)
    return f"--atoms {atoms} --steps {size(draw, 20, 80)} --method {method}{stirred}"


def cg(draw):
    return f"--npb {size(draw, 200, 6000)},{draw.randint(2, 9)},{draw.randint(2, 8)},12"


def vorticity(draw):
    solver = draw.choice(["multigrid", "jacobi", "redblack"])
    return f"--size {size(draw, 9, 400)} --re 10 --steps {size(draw, 10, 30)} --poisson {solver}"


def cardiac(draw):
    settings = {
        "size": [0.2 * size(draw, 2, 40) for _ in range(draw.randint(1, 3))],
        "fibres": [1, draw.random(), draw.random()],
        "regions": [{"box": [[0.1, 0], [0.3, 0.3]], "tissue": False}],
        "stimuli": [{"box": [[0], [0.5]]}],
    }
    Path("in.json").write_text(json.dumps(settings), encoding="utf-8")
    model = draw.choice(["lr91", "tp06", "grandi", "ord"])
    return f"in.json --model {model} --steps {size(draw, 10, 100)}"


def calcium(draw):
    settings = {"size": [12 * draw.randint(24, 50), 12 * draw.randint(24, 40), 504]}
    Path("in.json").write_text(json.dumps(settings), encoding="utf-8")
    return f"in.json --ryrs {draw.randint(1, 9)} --steps {size(draw, 5, 30)}"


def lnl(draw):
    taxa = size(draw, 4, 60)
    write_alignment(draw, taxa, size(draw, 1, 5000))
    clades = [f"t{taxon}:{draw.random():.3f}" for taxon in range(taxa)]
    while len(clades) > 3:
        draw.shuffle(clades)
        clades.append(f"({clades.pop()},{clades.pop()}):{draw.random():.3f}")
    Path("in.nwk").write_text(f"({','.join(clades)});\n", encoding="utf-8")
    return "in.fasta --tree in.nwk --alpha 0.5"


def mc3(draw):
    write_alignment(draw, size(draw, 4, 8), size(draw, 30, 600))
    chains = f"--nruns {draw.randint(1, 2)} --nchains {draw.randint(1, 3)}"
    return f"in.fasta --overwrite --seed 1 --ngen 300 --samplefreq 5 {chains}"


APPS = {
    app.__name__: app for app in (stencil, nbody, lj, cg, vorticity, cardiac, calcium, lnl, mc3)
}


def disturb(draw, yoke, policies, gpu):
    """What goes before the command, and its options."""
    ranks = draw.choice([1, 1, 2, 3])
    before = f"{MPIRUN} -n {ranks}" if ranks > 1 else draw.choice(["", *SURROUNDINGS])
    scheduler = draw.choice(
        ["restless", "restless", "adaptive", "static", "dynamic", draw.choice(policies)]
    )
    teams = 1 if "taskset" in before else draw.randint(1, 2 if ranks > 1 else 3)
    if scheduler == "restless":
        library = Path(yoke).parent / "tests" / "librestless.so"
        before += f" env LD_PRELOAD={shlex.quote(str(library))}"
        teams = max(teams, 2 - gpu)
    options = f"--sched {scheduler} --cpu-teams {teams}"
    devices = [f"cpu{team}" for team in range(teams * ranks)] + ["gpu0"] * gpu
    for device in draw.sample(devices, min(2, len(devices))):
        options += f" --slow {device}={size(draw, 2, 12)}@{draw.randint(0, 4)}"
    return before, options


def run(line):
    """The report, or what went wrong."""
    words = ["timeout", "-k", "5", "60", *shlex.split(line), "--quiet", "--report", "r.json"]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode or done.stderr:
        return f"status {done.returncode}: {done.stderr}"
    return json.loads(Path("r.json").read_text(encoding="utf-8"))


def disagreement(*reports):
    for report in reports:
        if isinstance(report, str):
            return report
    if reports[0]["result"].keys() != reports[1]["result"].keys():
        return "the results have different keys"
    for key in reports[0]["result"]:
        values = [report["result"][key] for report in reports]
        allowed = [report["tolerance"].get(key) for report in reports]
        if None not in allowed and abs(values[0] - values[1]) > max(allowed):
            return f"{key} is {values[0]!r} and {values[1]!r}, and may differ by {max(allowed)}"
    return None


def shake(yoke, name, seeds):
    """The number of failures."""
    listed = subprocess.check_output([yoke, "schedulers"], text=True)
    names = [line.split()[0] for line in listed.splitlines() if line.strip()]
    policies = names[names.index("gpu") + 1 :]
    gpu = "gpu0" in subprocess.check_output([yoke, "devices"], text=True)
    failures = moved = 0
    for seed in seeds:
        draw = random.Random(f"{name} {seed}")
        job = f"{shlex.quote(yoke)} {name} {APPS[name](draw)} --no-cache"
        before, options = disturb(draw, yoke, policies, gpu)
        lines = [f"{job} --sched cpu", f"{before} {job} {options}"]
        reports = [run(line) for line in lines]
        if fault := disagreement(*reports):
            print(f"seed {seed}: {fault.strip()}", *lines, sep="\n  ", flush=True)
            failures += 1
        else:
            moved += reports[1]["moves"] > 0
    print(f"{name}: {failures} of {len(seeds)} failed; {moved} moved a cut", flush=True)
    return failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yoke", type=os.path.abspath)
    parser.add_argument("--runs", type=int, default=100, help="of each app (100)")
    parser.add_argument("--seed", type=int, default=0, help="of the first (0)")
    parser.add_argument("--apps", nargs="+", choices=APPS, default=APPS)
    args = parser.parse_args()
    seeds = range(args.seed, args.seed + args.runs)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        sys.exit(sum(shake(args.yoke, name, seeds) for name in args.apps) > 0)


if __name__ == "__main__":
    main()
