#!/usr/bin/env python3
"""Times one job under several schedulers, and checks the promises of co-scheduling.

    bench/split.py [OPTION...] APP [APP OPTION...]

C is the rate on the cores, G on the GPU, and H under the default scheduler with nothing cached.
C' is the rate on the cores that H's team has. Each contender gets as many steps as take it
--seconds, so leave --steps out. `yoke compare` runs the rounds, and the table shows medians.
"""

import argparse
import math
import re
import statistics
import sys
from dataclasses import dataclass, field
from pathlib import Path

from runs import Report, capture, make_parser, print_goal, race, run_for_json

NEVER_LOSES = 0.98
ADDS_UP_MATCHED = 0.95
ADDS_UP_FULL = 0.6
ADAPTS = 0.95
COMPUTE_BOUND = {"nbody", "cardiac", "lj"}


@dataclass
class Contender:
    """One way of running the job, and what `yoke compare` found."""

    name: str
    options: list[str]
    steps: int = 0
    entry: Report = field(default_factory=dict)

    @property
    def reports(self) -> list[Report]:
        return list(self.entry["reports"])

    @property
    def rates(self) -> list[float]:
        return [report["rate"]["value"] for report in self.reports]

    @property
    def rate(self) -> float:
        return float(self.entry["rate"]["median"])


def cpu_share(report: Report) -> float:
    return float(
        sum(device["work_share"] for device in report["devices"] if device["kind"] == "cpu")
    )


def later_step_seconds(report: Report, step: int) -> float:
    """The time of a step, from `step` on."""
    marks = [mark for mark in report["progress"] if mark[0] >= step]
    if len(marks) < 3:
        return float(report["seconds"]["compute"] / (report["parameters"]["steps"] + 1))
    return float((marks[-1][1] - marks[0][1]) / (marks[-1][0] - marks[0][0]))


class Bench:
    """The job, and how to run it."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.slow = ["--slow", f"gpu0={args.slow_gpu}"] if args.slow_gpu > 1 else []

    def run(self, options: list[str], steps: int) -> Report:
        return run_for_json([self.args.yoke, *self.args.job, *options, "--steps", str(steps)])

    def fit_steps(self, contender: Contender, steps: int = 2) -> Report:
        """Choose a contender's steps by trial runs."""
        while True:
            report = self.run(contender.options, steps)
            step_seconds = later_step_seconds(report, steps // 4)
            contender.steps = max(2, math.ceil(1.05 * self.args.seconds / step_seconds))
            if steps * step_seconds > 0.05 * self.args.seconds:
                return report
            steps = max(2 * steps, contender.steps // 5)

    def race(self, contenders: list[Contender], rounds: int) -> None:
        ways = {each.name: [*each.options, "--steps", str(each.steps)] for each in contenders}
        entries = race(self.args.yoke, self.args.job, ways, rounds)
        for contender in contenders:
            contender.entry = entries[contender.name]

    def hand_splits(self, near: float) -> list[Contender]:
        """Shares for the cores on both sides of `near`, all run for the same steps."""
        reach = 0.3 * min(near, 1 - near) * (1 - min(near, 1 - near)) ** 2
        count = self.args.hand
        shares = [near + reach * (2 * i - count + 1) / max(1, count - 1) for i in range(count)]
        options = ["--cpu-teams", "1", *self.slow, "--split"]
        splits = [
            Contender(f"by hand, {s:.2%}", [*options, f"cpu0={s:.6f},gpu0={1 - s:.6f}"])
            for s in shares
        ]
        if splits:
            self.fit_steps(splits[0])
        for split in splits:
            split.steps = splits[0].steps
        return splits


def step_work(report: Report) -> float:
    """What the rate counts for one step. N-body also computes the forces at the start."""
    passes = report["parameters"]["steps"] + (report["app"] == "nbody")
    return float(report["rate"]["value"] * report["seconds"]["compute"] / passes)


def steady_rate(report: Report) -> float:
    """The rate in the second half of a run, when learning and allocating are over."""
    return step_work(report) / later_step_seconds(report, report["parameters"]["steps"] // 2)


def print_table(contenders: list[Contender]) -> None:
    unit = contenders[0].reports[0]["rate"]["unit"]
    scale, unit = (1, unit) if unit == "Mop/s" else (1e9, f"G {unit}")
    print(f"{unit:18}   median    least     most 2nd half  seconds on cores runs")
    for contender in contenders:
        reports = contender.reports
        steady = statistics.median(map(steady_rate, reports))
        rates = (*contender.entry["rate"].values(), steady)
        seconds = contender.entry["seconds"]["median"]
        share = statistics.median(map(cpu_share, reports))
        columns = "".join(f"{rate / scale:9.5g}" for rate in rates)
        print(f"{contender.name:18}{columns}{seconds:9.2f}{share:9.1%}{len(reports):5}")


def check_adapting(bench: Bench, hybrid: Contender, best_after: float) -> None:
    """Halve the cores' speed a third of the way in, and time what follows 20 steps or 1 s later."""
    change = hybrid.steps // 3
    ratios = []
    for _ in range(bench.args.adapt):
        report = bench.run([*hybrid.options, "--slow", f"cpu0=2@{change}"], hybrid.steps)
        changed = max((mark[1] for mark in report["progress"] if mark[0] <= change), default=0)
        settled = [m for m in report["progress"] if m[0] >= change + 20 or m[1] >= changed + 1]
        if len(settled) < 3:
            sys.exit("the run is too short to show adapting; raise --seconds")
        ratios.append(step_work(report) / later_step_seconds(report, settled[0][0]) / best_after)
    print_goal("after / (C'/2 + G)", statistics.median(ratios), ADAPTS)


def run_peer(peer: str, report: Report) -> float:
    """The rate of NVIDIA's nbody sample on as many bodies, in the same precision."""
    parameters = report["parameters"]
    if report["app"] != "nbody":
        sys.exit("--peer is for nbody")
    command = [peer, "-benchmark", f"-numbodies={parameters['bodies']}"]
    text = capture(command + (["-fp64"] if parameters["precision"] == "double" else []))
    found = re.search(r"([\d.]+) billion interactions", text)
    if not found:
        sys.exit(f"{peer} printed no rate")
    return float(found[1]) * 1e9


def compare(bench: Bench) -> None:
    args = bench.args
    cores = Contender("C", ["--sched", "cpu", "--no-cache"])
    gpu = Contender("G", ["--sched", "gpu", "--no-cache", *bench.slow])
    hybrid = Contender("H", ["--no-cache", *bench.slow])
    has_gpu = "\ngpu0" in capture([args.yoke, "devices"])
    singles = [cores, gpu] if has_gpu else [cores]
    trials = [bench.fit_steps(single) for single in singles]
    steps = [single.steps for single in singles]
    hybrid.steps = sum(steps) if bench.slow else max(steps)
    main = [*singles, hybrid]

    team = None
    if has_gpu and args.adds_up:
        threads = sum(device["threads"] for device in trials[0]["devices"])
        team_cores = str(max(1, threads - len(trials[1]["devices"])))
        team = Contender("C'", [*cores.options, "--cpus", team_cores], cores.steps)
    slower = [c for c in singles if c.steps < 0.5 * max(steps)] + ([team] if team else [])
    # A contender that is far behind needs fewer rounds to be placed.
    close = [c for c in main if c not in slower] + (slower if bench.slow else [])
    bench.race(close, args.rounds)
    bench.race([c for c in slower if c not in close], args.other_rounds)

    rivals = bench.hand_splits(cores.rate / (cores.rate + gpu.rate)) if has_gpu else []
    for policy in filter(None, args.policies.split(",")):
        rivals.append(Contender(policy, ["--sched", policy, *bench.slow]))
        bench.run(rivals[-1].options, 2)  # StarPU calibrates its models.
        bench.fit_steps(rivals[-1], 6)
    bench.race(rivals, args.other_rounds)

    print(" ".join(args.job) + (f", GPU slowed {args.slow_gpu:g}x" if bench.slow else ""))
    print_table(main + ([team] if team else []) + rivals)
    by_hand = [rival for rival in rivals if "--split" in rival.options]
    if by_hand:
        best = max(singles + by_hand, key=lambda rival: rival.rate)
        print(f"{'H / best hand split':22}{hybrid.rate / best.rate:7.3f}   ({best.name})")
    print_goal("H / max(C, G)", hybrid.rate / max(single.rate for single in singles), NEVER_LOSES)
    if team and bench.slow:
        print_goal("H / (C' + G)", hybrid.rate / (team.rate + gpu.rate), ADDS_UP_MATCHED)
        if args.adapt:
            check_adapting(bench, hybrid, team.rate / 2 + gpu.rate)
    elif team and args.job[0] in COMPUTE_BOUND:
        # Pair by pair, because a GPU that warms up drifts by as much as the cores add.
        pairs = zip(hybrid.rates, gpu.rates, strict=False)
        gain = statistics.median(h - g for h, g in pairs) / team.rate
        print_goal("(H - G) / C'", gain, ADDS_UP_FULL, " on large problems")
    for peer in args.peer:
        rate = run_peer(peer, gpu.reports[0])
        print_goal("G / peer", gpu.rate / rate, 1, f" ({Path(peer).name}, {rate / 1e9:.5g} G)")


def main() -> None:
    parser = make_parser(__doc__)
    add = parser.add_argument
    add("--seconds", type=float, default=1, help="length of a run (1)")
    add("--rounds", type=int, default=9, help="runs of H and those close to it (9)")
    add("--other-rounds", type=int, default=3, help="runs of the others (3)")
    add("--hand", type=int, default=5, help="hand splits to try around C / (C + G) (5)")
    add("--policies", default="dmdar,dmdas,lws,eager", help="other schedulers, with commas")
    add("--slow-gpu", type=float, default=1, metavar="FACTOR", help="emulate a slower GPU")
    add("--adapt", type=int, default=0, metavar="RUNS", help="with --slow-gpu: test adapting")
    add("--no-sum", dest="adds_up", action="store_false", help="leave out C'")
    add("--peer", action="append", default=[], help="a binary of NVIDIA's nbody sample")
    add("job", nargs=argparse.REMAINDER, help="an app and its options")
    args = parser.parse_args()
    if not args.job or min(args.rounds, args.other_rounds) < 1 or args.seconds <= 0:
        parser.error("give an app, and positive rounds and seconds")
    compare(Bench(args))


if __name__ == "__main__":
    main()
