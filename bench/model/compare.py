#!/usr/bin/env python3
"""Compares a recording from record.py with the model.

Exits with 1 if cycles are over 10% off on average or 30% at worst, or if any count differs.
"""

import argparse
import sys
from pathlib import Path
from statistics import mean
from typing import TypeVar

import recording
import scatter
from recording import CYCLES, Profile

Value = TypeVar("Value")

MEAN_TARGET, WORST_TARGET = 0.1, 0.3
MODEL_SECONDS = 1800
RATES = {
    "achieved occupancy": recording.OCCUPANCY,
    "L1 hit rate": recording.L1_HIT_RATE,
    "L2 hit rate": recording.L2_HIT_RATE,
}


def top_stall(values: dict[str, float]) -> str:
    return max(recording.STALLS, key=lambda reason: values.get(recording.STALLS[reason], 0))


def differing_counts(measured: dict[str, float], modelled: dict[str, float]) -> list[str]:
    return [
        f"{name} is {modelled[name]:,.0f}, not {measured[name]:,.0f}"
        for name in recording.COUNTS
        if name in measured and measured[name] != modelled[name]
    ]


def compare_times(measured: Profile, modelled: Profile) -> bool:
    """Prints Markdown, and returns whether the targets are met."""
    errors = {name: modelled[name][CYCLES] / measured[name][CYCLES] - 1 for name in measured}
    print("| kernel | measured cycles | modelled | error | top stall | modelled top stall |")
    print("|---|--:|--:|--:|---|---|")
    for name, error in errors.items():
        real, ours = measured[name], modelled[name]
        print(
            f"| `{name}` | {real[CYCLES]:,.0f} | {ours[CYCLES]:,.0f} | {error:+.1%} "
            f"| {top_stall(real)} | {top_stall(ours)} |"
        )
    average = mean(abs(error) for error in errors.values())
    worst = max(abs(error) for error in errors.values())
    print(f"\n- Cycles of {len(errors)} kernels: {average:.1%} off, and {worst:.1%} at worst.")
    for label, metric in RATES.items():
        gaps = [abs(modelled[name][metric] - measured[name][metric]) for name in measured]
        print(f"- The {label}: {mean(gaps):.1f} points off, and {max(gaps):.1f} at worst.")
    agreed = sum(top_stall(measured[name]) == top_stall(modelled[name]) for name in measured)
    print(f"- The top stall reason is right for {agreed}.")
    return average <= MEAN_TARGET and worst <= WORST_TARGET


def compare_counts(measured: Profile, modelled: Profile) -> bool:
    """Prints Markdown, and returns whether all are exact."""
    wrong = {name: differing_counts(measured[name], modelled[name]) for name in measured}
    exact = sum(not counts for counts in wrong.values())
    print(f"- Every count is exact for {exact} of {len(wrong)}.")
    for name, counts in wrong.items():
        for count in counts:
            print(f"  - `{name}`: {count}.")
    return exact == len(wrong)


def compare_figures(measured: dict[str, str], modelled: dict[str, str]) -> None:
    print("| microbenchmark | measured | modelled |\n|---|--:|--:|")
    for name, value in measured.items():
        print(f"| `{name}` | {value} | {modelled.get(name, '')} |")


def chosen(recorded: dict[str, Value], names: list[str] | None) -> dict[str, Value]:
    for name in names or []:
        if name not in recorded:
            raise SystemExit(f"The recording has no {name}. It has {', '.join(recorded)}.")
    return {name: recorded[name] for name in names or recorded}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the recording")
    parser.add_argument("--gpu", default="h100", help="the model's name or file")
    parser.add_argument("--heddle", type=Path, default=recording.HEDDLE)
    parser.add_argument("--suite", choices=["micro", *recording.SUITES], default="validation")
    parser.add_argument("--kernels", nargs="+", help="only these of the suite")
    parser.add_argument(
        "--plot", type=Path, metavar="SVG", help="draw a scatter plot of the cycles"
    )
    arguments = parser.parse_args()
    folder: Path = arguments.folder
    if not (folder / "about.tsv").is_file():
        parser.error(f"{folder} holds no recording; make one on a GPU with record.py")
    path = folder / f"{arguments.suite}.tsv"
    if not path.is_file():
        parser.error(f"{folder} has no recording of {arguments.suite}")
    is_timed = CYCLES in recording.metrics_of(arguments.suite)
    if arguments.plot and not is_timed:
        parser.error(f"{arguments.suite} has no cycles to plot")
    about = recording.parse_pairs((folder / "about.tsv").read_text())
    if about["nvcc"] != recording.compiler_version():
        print(f"The recording's nvcc was another, so counts may differ: {about['nvcc']}\n")

    program = recording.build(arguments.suite, about["architecture"], recording.WORK)
    profile: list[str | Path] = [arguments.heddle, "profile", "--gpu", arguments.gpu]
    if arguments.suite == "micro":
        figures = chosen(recording.parse_pairs(path.read_text()), arguments.kernels)
        command = [*profile, "--cache-control", "none", program, *figures]
        compare_figures(figures, recording.parse_pairs(recording.run(command, MODEL_SECONDS)))
        return 0

    measured = chosen(recording.read_profile(path), arguments.kernels)
    options = recording.metric_options(recording.metrics_of(arguments.suite))
    modelled = recording.parse_profile(
        recording.run([*profile, "--sampling", "off", *options, program, *measured], MODEL_SECONDS)
    )
    if arguments.plot:
        points = {name: (measured[name][CYCLES], modelled[name][CYCLES]) for name in measured}
        arguments.plot.write_text(scatter.draw(about["gpu"].split(",")[0], points))
    is_close = not is_timed or compare_times(measured, modelled)
    return 0 if compare_counts(measured, modelled) and is_close else 1


if __name__ == "__main__":
    sys.exit(main())
