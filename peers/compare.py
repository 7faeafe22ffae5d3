"""Times the dam break in Floe, SPlisHSPlasH and Salva, one after another."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

Points = NDArray[np.float64]

TANK = np.array([4, 3, 1.5])
# Salva gives a particle this share of a cubic spacing.
SALVA_VOLUME = 0.8


@dataclass
class Job:
    binaries: Path
    folder: Path
    spacing: float
    seconds: float


@dataclass
class Run:
    stepping_seconds: float
    frames: list[Points]
    compression: float


@dataclass
class Row:
    solver: str
    particles: int
    seconds_per_simulated_second: float
    all_runs: list[float]
    compression: float
    escaped: int


def call(*command: object) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(
            f"{' '.join(words)} ended with {done.returncode}:\n{done.stdout[-1000:]}{done.stderr[-1000:]}"
        )
    return done.stdout


def floe(job: Job) -> Run:
    timing = ("--backend", "cpu", "--spacing", job.spacing, "--seconds", job.seconds)
    call(job.binaries / "floe", "run", "dam_break", *timing, "--every", 6, "--out", job.folder)
    row = np.dtype([("position", "<f4", 3), ("rest", "V22")])
    bodies = [path.read_bytes().split(b"end_header\n", 1)[1] for path in sorted(job.folder.glob("*.ply"))]
    frames = [np.frombuffer(body, row)["position"].astype(np.float64) for body in bodies[1:]]
    return summarised(job, frames)


def splishsplash(job: Job) -> Run:
    call(sys.executable, Path(__file__).with_name("splishsplash.py"), job.folder, job.spacing, job.seconds)
    return summarised(job, raw_frames(job))


def salva(job: Job) -> Run:
    stepping_seconds = float(call(job.binaries / "salva-dam-break", job.folder, job.spacing, job.seconds))
    frames = raw_frames(job)
    return Run(
        stepping_seconds, frames, statistics.mean(salva_compression(frame, job.spacing) for frame in frames)
    )


def summarised(job: Job, frames: list[Points]) -> Run:
    summary = json.loads((job.folder / "summary.json").read_text())
    return Run(summary["stepping_seconds"], frames, summary["mean_compression"])


def raw_frames(job: Job) -> list[Points]:
    paths = sorted(job.folder.glob("*.f32"))
    return [np.fromfile(path, "<f4").reshape(-1, 3).astype(np.float64) for path in paths]


SOLVERS: dict[str, Callable[[Job], Run]] = {"floe": floe, "splishsplash": splishsplash, "salva": salva}


def salva_compression(points: Points, spacing: float) -> float:
    """Salva keeps its densities private, so they are summed again with its kernel, less the walls."""
    reach = 2 * spacing
    sample = points[:: max(len(points) // 4000, 1)]
    distances, _ = cKDTree(points).query(sample, 100, distance_upper_bound=reach)
    share = np.minimum(distances / reach, 1)
    weights = 2 * (1 - share) ** 3 - 8 * np.maximum(0.5 - share, 0) ** 3
    density = weights.sum(axis=1) * 8 / (np.pi * reach**3) * SALVA_VOLUME * spacing**3
    return float(np.maximum(density - 1, 0).mean())


def row(solver: str, runs: list[Run], spacing: float, seconds: float) -> Row:
    costs = [run.stepping_seconds / seconds for run in runs]
    last = runs[-1]
    end = last.frames[-1]
    inside = ((end > -spacing) & (end < TANK + spacing)).all(axis=1)
    return Row(solver, len(end), statistics.median(costs), costs, last.compression, int((~inside).sum()))


def show(rows: list[Row]) -> None:
    print("solver         particles  s per simulated s  × first  compression  escaped")
    for each in rows:
        cost = each.seconds_per_simulated_second
        times = f"{cost:19.3f}{cost / rows[0].seconds_per_simulated_second:9.1f}"
        print(f"{each.solver:14}{each.particles:10,}{times}{each.compression:13.2%}{each.escaped:9}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binaries", type=Path, required=True, help="holds floe and salva-dam-break")
    parser.add_argument("--solvers", nargs="+", choices=list(SOLVERS), default=list(SOLVERS))
    parser.add_argument("--spacing", type=float, default=0.05, help="m; the default gives 18,000 particles")
    parser.add_argument("--seconds", type=float, default=2, help="simulated time, in whole tenths")
    parser.add_argument("--repeats", type=int, default=3, help="the median is reported")
    parser.add_argument("--threads", type=int, help="for every solver; by default one per core")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    seconds = round(options.seconds, 1)
    if seconds <= 0 or options.repeats < 1:
        parser.error("--seconds must be at least 0.1, and --repeats at least 1")
    if options.threads:
        os.environ["OMP_NUM_THREADS"] = os.environ["RAYON_NUM_THREADS"] = str(options.threads)

    runs: dict[str, list[Run]] = {solver: [] for solver in options.solvers}
    # Taking turns spreads any drift in the machine's speed over all solvers.
    for repeat in range(options.repeats):
        for solver in runs:
            print(f"Run {repeat + 1} of {options.repeats}: {solver}", file=sys.stderr)
            with tempfile.TemporaryDirectory() as folder:
                runs[solver].append(
                    SOLVERS[solver](Job(options.binaries, Path(folder), options.spacing, seconds))
                )
    rows = [row(solver, done, options.spacing, seconds) for solver, done in runs.items()]
    if options.json:
        print(json.dumps([asdict(each) for each in rows], indent=2))
    else:
        show(rows)


if __name__ == "__main__":
    main()
