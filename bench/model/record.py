#!/usr/bin/env python3
"""Records the microbenchmarks and the suites of kernels on a real GPU. Needs nvcc and ncu.

It changes no setting of the GPU, and every step has a time limit.
"""

import argparse
from pathlib import Path
from statistics import median

import recording

SECONDS = 90  # for one program
BATCH = 40  # kernels in one run of ncu; the recording is saved after each
SCALE = "32"  # see micro/timer.cuh


def record_kernels(
    program: Path, names: list[str], metrics: list[str], runs: int
) -> recording.Profile:
    options = ["--clock-control", "none", *recording.metric_options(metrics)]
    profiles = [
        recording.parse_profile(recording.run(["ncu", *options, program, *names], SECONDS))
        for _ in range(runs)
    ]
    return {
        kernel: {name: median(profile[kernel][name] for profile in profiles) for name in values}
        for kernel, values in profiles[0].items()
    }


def record_suite(program: Path, path: Path, metrics: list[str], runs: int) -> None:
    names = recording.launches_in(recording.run([program], SECONDS, LIST="1"))
    profile: recording.Profile = {}
    for first in range(0, len(names), BATCH):
        profile |= record_kernels(program, names[first : first + BATCH], metrics, runs)
        recording.write_profile(path, profile)


def main() -> None:
    everything = ["micro", *recording.SUITES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the recording goes")
    parser.add_argument("--only", nargs="+", choices=everything, default=everything)
    parser.add_argument("--arch", default="sm_90a", help="the GPU's architecture, for nvcc")
    parser.add_argument("--runs", type=int, default=3, help="of which the median is taken")
    parser.add_argument("--also", nargs="+", default=[], help="more of ncu's metrics")
    parser.add_argument("--programs", type=Path, default=recording.WORK, help="where to build")
    arguments = parser.parse_args()
    folder: Path = arguments.folder

    query = "--query-gpu=name,driver_version"
    gpu = recording.run(["nvidia-smi", query, "--format=csv,noheader"], 10).splitlines()[0]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "about.tsv").write_text(
        f"gpu\t{gpu}\narchitecture\t{arguments.arch}\nnvcc\t{recording.compiler_version()}\n"
    )
    for name in arguments.only:
        program = recording.build(name, arguments.arch, arguments.programs)
        path = folder / f"{name}.tsv"
        if name == "micro":
            path.write_text(recording.run([program], SECONDS, SCALE=SCALE))
        else:
            record_suite(program, path, recording.metrics_of(name) + arguments.also, arguments.runs)
        print(f"Recorded {path} on {gpu}", flush=True)


if __name__ == "__main__":
    main()
