"""Running one case for a chosen time."""

import argparse
import math
import statistics
from dataclasses import dataclass, field

from cases import Case
from runs import Report, race, rate_of, run_for_json

FIRST_PASS = ("nbody", "cg")  # Their rates count a pass before the steps.


def later_rate(report: Report, step: int) -> float:
    """The rate from `step` on; that of the whole run, if it has too few marks after that."""
    marks = [mark for mark in report["progress"] if mark[0] >= step]
    if len(marks) < 3:
        return rate_of(report)
    passes = report["parameters"].get("steps", marks[-1][0]) + (report["app"] in FIRST_PASS)
    work = rate_of(report) * report["seconds"]["compute"] / passes
    return float(work * (marks[-1][0] - marks[0][0]) / (marks[-1][1] - marks[0][1]))


def spread_of(entry: Report) -> Report:
    """The rates of one of `yoke compare`'s entries, and the cores' part of the work."""
    shares = [
        sum(device["work_share"] for device in report["devices"] if device["kind"] == "cpu")
        for report in entry["reports"]
    ]
    return {**entry["rate"], "runs": len(shares), "cores": statistics.median(shares)}


@dataclass
class Trial:
    """A case on this machine. A `lead` is how many times as long as an H100 a run should take."""

    args: argparse.Namespace
    case: Case
    job: list[str]
    cores: int
    gpus: int
    known: dict[str, Report] = field(default_factory=dict)

    @property
    def team(self) -> int:
        """The cores that compute beside the GPUs."""
        return max(1, self.cores - self.gpus)

    def steps(self, seconds: float, lead: float) -> int:
        iterations = self.case.steps * seconds * self.args.seconds / lead / self.case.stride
        return max(2, math.ceil(iterations)) * self.case.stride

    def length(self, steps: int) -> list[str]:
        return [f"--steps={steps}"] if self.case.steps else []

    def run(self, options: list[str], steps: int) -> Report:
        return run_for_json([self.args.yoke, *self.job, *options, *self.length(steps)])

    def shortfall(self, taken: float, seconds: float) -> float:
        """The factor by which a run that is far too short must grow; else 1."""
        wanted = seconds * self.args.seconds
        return min(100, 1.1 * wanted / taken) if self.case.steps and taken < 0.7 * wanted else 1

    def time(self, options: list[str], seconds: float, lead: float) -> Report:
        """One run of about `seconds` times --seconds, or longer."""
        steps = self.steps(seconds, lead)
        while True:
            report = self.run(options, steps)
            if (factor := self.shortfall(report["seconds"]["compute"], seconds)) == 1:
                return {**report, "steps": steps}
            steps = math.ceil(steps * factor / self.case.stride) * self.case.stride

    def race(self, ways: dict[str, list[str]], lead: float) -> dict[str, Report]:
        """Interleaved runs of equal steps. `yoke compare` checks that their answers agree."""
        # Many rounds are worth a trial run.
        steps = (
            self.time(ways["H"], 1, lead)["steps"] if self.args.rounds > 2 else self.steps(1, lead)
        )
        while True:
            job = [*self.job, *self.length(steps)]
            entries = race(self.args.yoke, job, ways, self.args.rounds)
            taken = min(entry["seconds"]["median"] for entry in entries.values())
            if (factor := self.shortfall(taken, 1)) == 1:
                return entries
            steps = math.ceil(steps * factor / self.case.stride) * self.case.stride

    def once(self, name: str) -> Report:
        """A run for C, C' or H, unless this case has had one."""
        options = {
            "C": ["--sched=cpu"],
            "C'": ["--sched=cpu", f"--cpus={self.team}"],
            "H": [],
        }[name]
        if name not in self.known:
            fast = name == "H" and self.gpus > 0
            length = (1, 1) if fast else (3 if self.case.cpu_goal else 0.5, self.case.lead)
            self.known[name] = self.time([*options, "--no-cache"], *length)
        return self.known[name]
