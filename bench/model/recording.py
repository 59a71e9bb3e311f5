"""Building and running the model's benchmarks, and the files of a recording."""

import csv
import os
import subprocess
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
WORK = ROOT / "build" / "bench" / "model"
HEDDLE = ROOT / "build" / "bin" / "heddle"

# Figures may be fitted to all but the last.
SUITES = [
    *("patterns", "sweeps", "simple", "workloads", "applications", "assorted", "bottlenecks"),
    *("idioms", "domains", "validation"),
]

CYCLES = "sm__cycles_elapsed.max"
OCCUPANCY = "sm__warps_active.avg.pct_of_peak_sustained_active"
L1_HIT_RATE = "l1tex__t_sector_hit_rate.pct"
L2_HIT_RATE = "lts__t_sector_hit_rate.pct"
COUNTS = ["smsp__inst_executed.sum", "smsp__thread_inst_executed.sum"] + [
    f"l1tex__t_{unit}_pipe_lsu_mem_{access}.sum"
    for unit in ("requests", "sectors")
    for access in (
        *(f"global_op_{op}" for op in ("ld", "st", "red", "atom")),
        "local_op_ld",
        "local_op_st",
    )
]
STALLS = {
    reason: f"smsp__average_warps_issue_stalled_{reason}_per_issue_active.ratio"
    for reason in (
        *("barrier", "branch_resolving", "dispatch_stall", "drain", "imc_miss", "lg_throttle"),
        *("long_scoreboard", "math_pipe_throttle", "membar", "mio_throttle", "no_instruction"),
        *("not_selected", "short_scoreboard", "wait", "tex_throttle", "gmma"),
    )
}
METRICS = [
    *(CYCLES, "sm__cycles_active.avg", "gpu__time_duration.sum", OCCUPANCY),
    *(L1_HIT_RATE, L2_HIT_RATE, "dram__bytes_read.sum", "dram__bytes_write.sum"),
    *("lts__t_sectors.sum", "l1tex__data_pipe_lsu_wavefronts.sum"),
    *(f"lts__t_sectors_srcunit_tex_op_{op}.sum" for op in ("read", "write", "read_lookup_hit")),
    "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum",
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum",
    *COUNTS,
    *STALLS.values(),
]

Profile = dict[str, dict[str, float]]  # by kernel, then by metric


def metrics_of(suite: str) -> list[str]:
    """The patterns are too short for their times to mean anything."""
    return COUNTS if suite == "patterns" else METRICS


def run(command: list[str | Path], seconds: float, **variables: str) -> str:
    """Returns the command's output, and ends the script with its errors if it fails."""
    try:
        done = subprocess.run(
            command,
            capture_output=True,
            text=True,
            timeout=seconds,
            env=os.environ | variables,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SystemExit(f"{command[0]}: {error}") from error
    if done.returncode != 0:
        raise SystemExit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def build(name: str, architecture: str, folder: Path) -> Path:
    """Compiles one of the folders beside this file, unless that is done already."""
    folder.mkdir(parents=True, exist_ok=True)
    program = folder.resolve() / f"{name}.{architecture}"
    changed = max(path.stat().st_mtime for path in (*(HERE / name).iterdir(), *HERE.glob("*.cuh")))
    if not program.exists() or program.stat().st_mtime < changed:
        run(["nvcc", f"-arch={architecture}", HERE / name / "main.cu", "-o", program], 300)
    return program


def launches_in(output: str) -> list[str]:
    return [line.split("\t")[1] for line in output.splitlines() if line.startswith("launch\t")]


def compiler_version() -> str:
    return run(["nvcc", "--version"], 10).splitlines()[-1]


def metric_options(metrics: list[str]) -> list[str]:
    return ["--csv", "--print-units", "base", "--metrics", ",".join(metrics)]


def parse_profile(output: str) -> Profile:
    """Reads a suite's output, with ncu's CSV or heddle's."""
    names = launches_in(output)
    profile: Profile = defaultdict(dict)
    for row in csv.DictReader(line for line in output.splitlines() if line.startswith('"')):
        if row["Metric Value"] != "n/a":
            value = float(row["Metric Value"].replace(",", ""))
            profile[names[int(row["ID"])]][row["Metric Name"]] = value
    return dict(profile)


def parse_pairs(text: str) -> dict[str, str]:
    """Reads lines of a name, a tab and a value."""
    return dict(line.split("\t", 1) for line in text.splitlines() if "\t" in line)


def write_profile(path: Path, profile: Profile) -> None:
    metrics = list(dict.fromkeys(metric for values in profile.values() for metric in values))
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, ["kernel", *metrics], delimiter="\t", lineterminator="\n")
        writer.writeheader()
        for kernel, values in profile.items():
            writer.writerow({"kernel": kernel} | {name: f"{values[name]:.12g}" for name in values})


def read_profile(path: Path) -> Profile:
    rows = csv.DictReader(path.read_text().splitlines(), delimiter="\t")
    return {
        row["kernel"]: {name: float(row[name]) for name in row if name != "kernel" and row[name]}
        for row in rows
    }
