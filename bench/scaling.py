#!/usr/bin/env python3
"""Times the apps on several ranks of this machine, and predicts them on clusters.

    bench/scaling.py ranks     4 ranks against one, each beside the model's prediction
    bench/scaling.py exposed   the time that halos hold up a step, from timelines
    bench/scaling.py predict   strong and weak scaling, from build/bench/model

The first two are sized for 16 cores or more and one GPU. Rates are medians of interleaved runs.
"""

import argparse
import os
import statistics
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from runs import capture, make_parser, print_goal, race, run_for_json

KEEPS_UP = 0.9
MOST_EXPOSED = 0.03
GROUP = 16  # bodies in an item
GPU_BYTES = 78 * 2**30
# Between ranks of one host, a message is one thread's copy.
HOST_LINK = {"link_rate": 5e9}


@dataclass(frozen=True)
class Job:
    """A stencil of `size` cells on each axis, or an N-body run of `size[0]` bodies."""

    app: str
    size: tuple[int, ...]

    def __str__(self) -> str:
        return f"{self.app} {'x'.join(map(str, self.size))}"

    def options(self, steps: int) -> list[str]:
        name = "--size" if self.app == "stencil" else "--bodies"
        return [self.app, name, "x".join(map(str, self.size)), "--steps", str(steps)]

    def settings(self) -> dict[str, float]:
        if self.app == "nbody":
            items, work, sent = self.size[0] // GROUP, GROUP * self.size[0], 32 * GROUP
        else:
            plane = self.size[0] * self.size[1]
            items, work, sent = self.size[2], plane, 8 * plane
        return {
            "items": items,
            "item_work": work,
            "item_bytes": sent,
            "pairs": int(self.app == "nbody"),
            "gpu_items": GPU_BYTES // (3 * sent if self.app == "nbody" else 2 * sent),
        }


def predict(args: argparse.Namespace, job: Job, **settings: float) -> float:
    model = Path(args.yoke).parent / "bench" / "model"
    words = [f"{name}={value}" for name, value in (job.settings() | settings).items()]
    return float(capture([str(model), *words]))


def launch(args: argparse.Namespace, ranks: int) -> list[str]:
    return [*(["mpirun", "-n", str(ranks)] if ranks > 1 else []), args.yoke]


def time_ranks(args: argparse.Namespace, job: Job, steps: int, gpu_steps: int) -> None:
    """Every run on the cores computes on as many as 4 ranks have, after MPI's threads."""
    host = len(os.sched_getaffinity(0))
    each = max(1, host // 4 - 1)
    on_cores = [*job.options(steps), "--sched", "cpu", "--cpu-teams", "1", "--cpus"]
    hybrid = [*job.options(gpu_steps), "--gpus", "1"]
    runs: dict[str, tuple[list[str], dict[str, float]]] = {
        "1 rank": ([*on_cores, str(4 * each)], {"ranks": 1}),
        "2 ranks": ([*on_cores, str(2 * each)], {"ranks": 2, "cores": 2 * each}),
        "4 ranks": ([*on_cores, str(each)], {"ranks": 4, "cores": each}),
        "4, one slowed 3x": (
            [*on_cores, str(each), "--slow", "cpu0=3"],
            {"ranks": 4, "cores": each, "slow": 3},
        ),
        "GPU": ([*hybrid, "--sched", "gpu"], {"ranks": 1}),
        "GPU and cores": (hybrid, {"ranks": 1, "cores": host - 1, "gpus": 1}),
    }
    # A comparison has one launcher, so each round makes one for each number of ranks.
    samples = defaultdict(list)
    for ranks in (1, 2, 4) * args.rounds:
        ways = {
            name: [*options[1:], "--no-cache"]
            for name, (options, settings) in runs.items()
            if settings["ranks"] == ranks
        }
        launcher = " ".join(launch(args, ranks)[:-1])
        for name, entry in race(args.yoke, [job.app], ways, 1, launcher).items():
            samples[name].append(entry["rate"]["median"])
    rates = {name: statistics.median(values) for name, values in samples.items()}

    measured = {"core_rate": rates["1 rank"] / (4 * each), "gpu_rate": rates["GPU"]}
    print(f"\n{job!s:22}  median   least    most   model   error")
    for name, (_, settings) in runs.items():
        shown = (rates[name], min(samples[name]), max(samples[name]))
        line = f"{name:22}" + "".join(f"{rate / 1e9:8.4g}" for rate in shown)
        if "cores" in settings:
            model = predict(args, job, **measured, **settings, **HOST_LINK)
            line += f"{model / 1e9:8.4g}{model / rates[name] - 1:+8.1%}"
        print(line)
    print_goal("4 ranks / 1", rates["4 ranks"] / rates["1 rank"], KEEPS_UP, " if large")
    summed = rates["4 ranks"] * (3 + 1 / 3) / 4
    print_goal("slowed / sum", rates["4, one slowed 3x"] / summed, KEEPS_UP, " if large")


def compare_ranks(args: argparse.Namespace) -> None:
    time_ranks(args, Job("stencil", (768, 768, 768)), 50, 300)
    time_ranks(args, Job("nbody", (32768,)), 40, 500)
    time_ranks(args, Job("stencil", (200, 200, 200)), 600, 8000)


def idle_fraction(command: list[str]) -> float:
    """The gaps between the tasks of the busiest device, in the second half of a run."""
    events = [e for e in run_for_json(command, "--trace")["traceEvents"] if e["ph"] == "X"]
    steps = [event for event in events if event["name"].startswith("heat_step")]
    end = max(event["ts"] + event["dur"] for event in steps)
    busy: dict[tuple[int, int], float] = defaultdict(float)
    for event in steps:
        overlap = event["ts"] + event["dur"] - max(event["ts"], end / 2)
        busy[event["pid"], event["tid"]] += max(0, overlap)
    return 1 - max(busy.values()) / float(end / 2)


def show_exposed(args: argparse.Namespace) -> None:
    job = Job("stencil", (768, 768, 768))
    halves = ["--cpu-teams", "1", "--split"]
    cases = [
        ("GPU and cores", 1, [*job.options(200), *halves, "cpu0=0.015,gpu0=0.985"]),
        ("2 ranks, one with the GPU", 2, [*job.options(200), *halves, "gpu0=0.992,cpu1=0.008"]),
        ("4 ranks of cores", 4, [*job.options(30), "--sched", "cpu"]),
    ]
    print(f"idle part of a step; the goal is under {MOST_EXPOSED:.0%}")
    for name, ranks, options in cases:
        idle = [idle_fraction([*launch(args, ranks), *options]) for _ in range(args.rounds)]
        print(f"{name:28}{statistics.median(idle):7.2%}   ({min(idle):.2%} to {max(idle):.2%})")


def show_predictions(args: argparse.Namespace) -> None:
    rates = {"stencil": args.stencil_rates, "nbody": args.nbody_rates}
    print("PREDICTIONS, in T updates/s or T interactions/s, and as a part of the summed rates")
    for gpus, cores, counts in [(1, 12, (1, 8, 32, 128)), (3, 24, (1, 64, 512, 4096))]:
        most = counts[-1] * gpus
        series = {
            "stencil, weak": [Job("stencil", (1024, 1024, 1024 * n * gpus)) for n in counts],
            "stencil, strong": [Job("stencil", (512, 512, 16384 * gpus))] * len(counts),
            "nbody, weak": [Job("nbody", (2**17 * n * gpus,)) for n in counts],
            "nbody, strong": [Job("nbody", (2**22 if most <= 128 else 2**26,))] * len(counts),
        }
        print(f"\nnodes of {gpus} GPU(s) and {cores} cores" + "".join(f"{n:>17}" for n in counts))
        for name, jobs in series.items():
            line = f"{name:16}{'x'.join(map(str, jobs[0].size)):14}"
            for nodes, job in zip(counts, jobs, strict=True):
                core, gpu = (1e9 * rate for rate in rates[job.app])
                shape = {"ranks": nodes, "cores": cores, "gpus": gpus}
                rate = predict(args, job, **shape, core_rate=core, gpu_rate=gpu)
                line += f"{rate / 1e12:10.4g} ({rate / nodes / (cores * core + gpus * gpu):4.0%})"
            print(line)


def main() -> None:
    actions = {"ranks": compare_ranks, "exposed": show_exposed, "predict": show_predictions}
    parser = make_parser(__doc__)
    add = parser.add_argument
    add("action", choices=actions)
    add("--rounds", type=int, default=3, help="runs of each (3)")
    for app, default in [("stencil", [0.55, 180]), ("nbody", [1.45, 940])]:
        note = f"G/s to predict from ({default[0]} and {default[1]}, a Xeon core and an H100)"
        add(
            f"--{app}-rates",
            type=float,
            nargs=2,
            default=default,
            metavar=("CORE", "GPU"),
            help=note,
        )
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be positive")
    actions[args.action](args)


if __name__ == "__main__":
    main()
