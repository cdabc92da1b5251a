"""The benchmark's records, as Markdown. A figure that misses its goal is marked as short."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator

from cases import CASES, Case
from runs import Report

Results = dict[str, Report]  # by "case: part"
Row = list[str]

NEVER_LOSES = 0.98
ADDS_UP = 0.95
GAIN = 0.6
ADAPTS = 0.95
OUTGROWS = 1.5
OVER_STARPU = 4


def figure(value: float | None) -> str:
    """Three digits, with a prefix for a large one."""
    if not value:
        return ""
    rounded = float(f"{value:.3g}")
    scale, prefix = next(
        pair for pair in ((1e12, " T"), (1e9, " G"), (1e6, " M"), (0, "")) if rounded >= pair[0]
    )
    return f"{rounded / (scale or 1):,g}{prefix}"


def judged(value: float, goal: float, text: str = "") -> str:
    text = text or (f"{value:.3f}" if abs(value) < 1.5 else figure(value))
    return text if value >= goal else f"**{text}** short"


def table(head: str, rows: Iterable[Row]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    rule = "|---" * (head.count("|") + 1)
    return "\n".join([f"| {head} |", f"{rule}|", *lines]) if lines else ""


def machines_of(results: Results) -> list[str]:
    counts = Counter(record["machine"] for record in results.values())
    return [machine for machine, _ in counts.most_common()]


def label(results: Results, name: str, record: Report) -> str:
    """Rows that are not from the first machine have its number."""
    number = machines_of(results).index(record["machine"]) + 1
    return name if number == 1 else f"{name} [{number}]"


def records(results: Results, part: str) -> Iterator[tuple[Case, str, Report]]:
    for case in CASES:
        if record := results.get(f"{case.name}: {part}"):
            yield case, label(results, case.name, record), record


def machine_rows(results: Results) -> Iterator[Row]:
    ceilings = results.get("machine: ceilings", {})
    for number, machine in enumerate(machines_of(results), 1):
        known = ceilings if ceilings.get("machine") == machine else {}
        rates = [known[kind] for kind in ("gpu", "cpu") if kind in known]
        columns = (
            " + ".join(figure(r[key]) for r in rates) for key in ("bytes", "double", "single")
        )
        yield [f"[{number}] {machine}", *columns]


def split_rows(results: Results) -> Iterator[Row]:
    for case, name, record in records(results, "split"):
        both, gpu = record["H"], record.get("G", {}).get("median")
        best = max(record.get("C", 0), gpu or 0)
        policy = results.get(f"{case.name}: starpu")
        ratio = judged(both["median"] / best, NEVER_LOSES if case.steps else 0) if best else ""
        spread = (both["most"] - both["least"]) / both["median"] if both["runs"] > 1 else None
        yield [
            name,
            record["unit"].removesuffix("/s"),
            figure(record.get("C")),
            figure(gpu),
            figure(both["median"]),
            "" if spread is None else f"{spread:.1%} in {both['runs']}",
            ratio,
            f"{both['cores']:.1%}" if "cores" in both else "",
            f"{figure(policy['rate'])} `{policy['policy']}`" if policy else "",
            f"{both['median'] / record['ceiling']:.0%}" if record["ceiling"] else "",
        ]


def goal_rows(results: Results) -> Iterator[Row]:
    for case, name, record in records(results, "split"):
        rate = record["H"]["median"]
        if case.goal and "G" in record:
            yield [name, "H", judged(rate, case.goal, figure(rate)), figure(case.goal)]
        if case.cpu_goal:
            ratio = 16 * record["C"] / record["copy"]
            what = "C, over what the copy rate allows one step a pass"
            yield [name, what, judged(ratio, case.cpu_goal), str(case.cpu_goal)]
        if "gain" in record:
            yield [name, "(H - G) / C'", judged(record["gain"], GAIN), str(GAIN)]


def peer_rows(results: Results) -> Iterator[Row]:
    for case in CASES:
        for key, record in results.items():
            if (peer := key.removeprefix(f"{case.name}: peer ")) != key:
                yield [
                    label(results, case.name, record),
                    peer.removesuffix(", against C"),
                    figure(record["rate"]),
                    f"{record['against']} {figure(record['own'])}",
                    judged(record["own"] / record["rate"], record["goal"]),
                    str(record["goal"]),
                ]


def slowed_rows(results: Results) -> Iterator[Row]:
    for _, name, record in records(results, "slowed"):
        cores, gpu, halved = record["C'"], record["G"], record["halved"]
        yield [
            name,
            f"{record['factor']}x" if record["factor"] else "a second team",
            *map(figure, (cores, gpu, record["H"])),
            judged(record["H"] / (cores + gpu), ADDS_UP),
            f"{record['learned'] / (cores + gpu):.3f}",
            judged(halved / (cores / 2 + gpu), ADAPTS) if halved else "",
        ]


def half_rows(results: Results) -> Iterator[Row]:
    for _, name, record in records(results, "half"):
        policy = record.get("policy")
        yield [
            name,
            f"{figure(record['bytes'])}B",
            figure(record["C"]),
            figure(record["H"]),
            judged(record["H"] / record["C"], OUTGROWS),
            f"{figure(record['rate'])} `{policy}`" if policy else "",
            judged(record["H"] / record["rate"], OVER_STARPU) if policy else "",
        ]


def command_rows(results: Results) -> Iterator[Row]:
    for case, name, record in records(results, "command"):
        seconds = (f"{record[key]:.2f}" for key in ("wall", "setup", "compute"))
        yield [f"`{case.app}`", name, *seconds]


def make(results: Results) -> dict[str, str]:
    kinds = {
        "machines": ("machine | bytes/s | double FMA/s | single FMA/s", machine_rows),
        "split": (
            "job | each second | C | G | H | its spread | H / max(C, G) | on cores"
            " | StarPU's best | of ceiling",
            split_rows,
        ),
        "goals": ("job | measure | result | goal", goal_rows),
        "peers": ("job | peer | its rate | Yoke's | ratio | goal", peer_rows),
        "slowed": (
            "job | GPU slowed | C' | G | H | H / (C' + G) | in its second half | after halving",
            slowed_rows,
        ),
        "half": ("job | arrays | C | H | H / C | StarPU's best | H / that", half_rows),
        "commands": ("app | job | seconds | in set-up | computing", command_rows),
    }
    return {name: table(head, rows(results)) for name, (head, rows) in kinds.items()}


def insert(page: str, made: dict[str, str]) -> str:
    """Each table follows a line <!-- table NAME -->, and replaces the one there."""
    for name in made:
        if f"<!-- table {name} -->\n" not in page:
            sys.exit(f"the page has no place for the table {name}")
    return re.sub(
        r"(<!-- table (\w+) -->\n)(?:\|.*\n)*",
        lambda found: found[1] + (f"{made[found[2]]}\n" if made[found[2]] else ""),
        page,
    )
