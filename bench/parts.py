"""What the benchmark measures of a case. Each function returns a record, or None if it cannot."""

import math
import statistics
import time

from runs import Report, rate_of
from trial import Trial, later_rate, spread_of

SLOWED_SECONDS = 6
ADAPTING_STEPS = 20


def ceiling(trial: Trial, report: Report, rates: Report) -> float | None:
    """The rate of a device that did only what the case's cost counts."""
    cost = trial.case.cost
    operations = cost.operations * (report["result"][cost.each] if cost.each else 1)
    seconds = max(cost.bytes / rates["bytes"], operations / rates[cost.precision])
    return 1 / seconds if seconds else None


def alone(trial: Trial) -> Report:
    report = trial.once("H")
    limits = [ceiling(trial, report, rates) for rates in trial.args.ceilings.values()]
    return {
        "unit": report["rate"]["unit"],
        "H": {"median": rate_of(report), "runs": 1},
        "ceiling": sum(filter(None, limits)),
        "setup": report["seconds"]["setup"],
    }


def split(trial: Trial) -> Report:
    cores = rate_of(trial.once("C"))
    ways = {"G": ["--sched=gpu"]} if trial.gpus else {}
    entries = trial.race({**ways, "H": ["--no-cache"]}, 1 if trial.gpus else trial.case.lead)
    trial.known["H"] = entries["H"]["reports"][entries["H"]["typical"]]
    spreads = {name: spread_of(entry) for name, entry in entries.items()}
    record = {**alone(trial), **spreads, "C": cores, "copy": trial.args.ceilings["cpu"]["bytes"]}
    if trial.gpus and "gain" in trial.case.parts:
        # Pair by pair, because a GPU that warms up drifts by as much as the cores add.
        pairs = zip(entries["H"]["reports"], entries["G"]["reports"], strict=True)
        gain = statistics.median(rate_of(both) - rate_of(gpu) for both, gpu in pairs)
        record["gain"] = gain / rate_of(trial.once("C'"))
    return record


def best_policy(trial: Trial, options: list[str]) -> Report:
    """A policy may be a hundred times slower than the cores, so each gets few steps. Its first two
    iterations are left out."""
    steps = trial.steps(0.02, trial.case.lead) + 8 * trial.case.stride
    policies = trial.args.policies.split(",")
    if any(policy.startswith("dm") for policy in policies):
        trial.run([*options, "--sched=dmda"], steps)  # It calibrates their models.
    reports = {policy: trial.run([*options, f"--sched={policy}"], steps) for policy in policies}
    rates = {
        policy: max(rate_of(report), later_rate(report, 2 * trial.case.stride))
        for policy, report in reports.items()
    }
    best = max(rates, key=rates.__getitem__)
    return {"policy": best, "rate": rates[best]}


def starpu(trial: Trial) -> Report:
    return best_policy(trial, [])


def settled_rate(report: Report) -> float:
    """A short run's start would flatter a longer one that is compared with it."""
    return max(rate_of(report), later_rate(report, report["steps"] // 2))


def slowed(trial: Trial) -> Report | None:
    """The GPU at the cores' rate, or two teams; then one team's speed is halved in mid-run."""
    seconds = SLOWED_SECONDS if trial.case.app == "lj" else 2  # A melt speeds up for 100 steps.
    if trial.gpus:
        options = ["--sched=cpu", f"--cpus={trial.team}"]
        cores = settled_rate(trial.time(options, seconds, trial.case.lead))
        factor = max(1, round(rate_of(trial.once("H")) / cores))
        slow, lead = ["--no-cache", f"--slow=gpu0={factor}"], float(factor)
        other = settled_rate(trial.time([*slow, "--sched=gpu"], seconds / 2, lead))
    elif trial.cores > 1:
        factor, team = 0, trial.cores // 2
        slow = ["--no-cache", f"--cpus={2 * team}", "--cpu-teams=2"]
        lead = trial.case.lead * 16 / team
        cores = other = settled_rate(trial.time(["--cpu-teams=1", f"--cpus={team}"], seconds, lead))
    else:
        return None
    both = trial.time(slow, SLOWED_SECONDS, lead / 2)
    change = math.ceil(both["steps"] / 6)
    halved = trial.run([*slow, f"--slow=cpu0=2@{change}"], 3 * change)
    marks = halved["progress"]
    changed = max((seconds for step, seconds in marks if step <= change), default=0)
    settled = [step for step, at in marks if step >= change + ADAPTING_STEPS or at >= changed + 1]
    return {
        "factor": factor,
        "C'": cores,
        "G": other,
        "H": rate_of(both),
        "learned": later_rate(both, both["steps"] // 2),
        "halved": later_rate(halved, settled[0]) if len(settled) >= 3 else None,
    }


def half(trial: Trial) -> Report | None:
    """The GPU with half the memory that the arrays take."""
    if not trial.gpus:
        return None
    cores = trial.once("C")
    cap = [f"--gpu-memory={cores['array_bytes'] // 2}"]
    both = trial.time([*cap, "--no-cache"], 2, min(4, trial.case.lead) ** 2 / 2)
    record = {"bytes": cores["array_bytes"], "C": rate_of(cores), "H": rate_of(both)}
    return {**record, **(best_policy(trial, cap) if trial.case.app == "stencil" else {})}


def command(trial: Trial) -> Report:
    """From the start of the process to its end."""
    start = time.monotonic()
    report = trial.run(["--no-cache"], 0)
    return {"wall": time.monotonic() - start, **report["seconds"]}


PARTS = {part.__name__: part for part in (alone, split, starpu, slowed, half, command)}
