#!/usr/bin/env python3
"""Times both apps with --gpu-memory at half of their arrays, against the cores and StarPU.

C is the rate on the cores and H under the default, with its learning and moves. Each is one run.
"""

from runs import make_parser, print_goal, rate_of

OVER_CORES = 1.5
OVER_STARPU = 4


def show(name: str, rate: float) -> float:
    print(f"{name:30}{rate / 1e9:9.4g}")
    return rate


def time_stencil(yoke: str, size: int, policies: list[str]) -> None:
    cap = ["--gpu-memory", str(8 * size**3)]

    def rate(steps: int, *options: str) -> float:
        return rate_of([yoke, "stencil", "--size", str(size), "--steps", str(steps), *options])

    print(f"stencil {size}, G updates/s")
    cores = show("C", rate(20, "--sched", "cpu"))
    rate(6, *cap, "--sched", "dmdar")  # StarPU calibrates its models.
    starpu = max(show(policy, rate(12, *cap, "--sched", policy)) for policy in policies)
    show("GPU alone, 400 steps", rate(400, *cap, "--sched", "gpu"))
    for steps in (20, 200, 1000):
        hybrid = show(f"H, {steps} steps", rate(steps, *cap, "--no-cache"))
        print_goal("  H / C", hybrid / cores, OVER_CORES)
        print_goal("  H / StarPU's best", hybrid / starpu, OVER_STARPU)


def time_nbody(yoke: str, bodies: int) -> None:
    job = [yoke, "nbody", "--bodies", str(bodies), "--steps", "8"]
    print(f"\nnbody {bodies}, G interactions/s")
    few = [yoke, "nbody", "--bodies", str(bodies // 8), "--steps", "8", "--sched", "cpu"]
    cores = show("C, on an eighth of the bodies", rate_of(few))
    show("GPU alone, with no cap", rate_of([*job, "--sched", "gpu"]))
    hybrid = show("H", rate_of([*job, "--no-cache", "--gpu-memory", str(48 * bodies)]))
    print_goal("  H / C", hybrid / cores, OVER_CORES)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--size", type=int, default=768, help="of the stencil's cube (768)")
    parser.add_argument("--bodies", type=int, default=524288, help="(524288)")
    parser.add_argument("--policies", default="dmdar,dmdas,lws", help="StarPU's, with commas")
    args = parser.parse_args()
    time_stencil(args.yoke, args.size, args.policies.split(","))
    time_nbody(args.yoke, args.bodies)


if __name__ == "__main__":
    main()
