#!/usr/bin/env python3
"""Prints the table of accuracy in docs/validation.md, from the files that `floe run` writes."""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Row = tuple[str, str, str]

G = 9.81
TICKS_PER_SECOND = 60
SCENES = Path(__file__).parent / "scenes"
VERTEX = np.dtype([("at", "<f4", 3), ("velocity", "<f4", 3), ("rest", "V10")])


@dataclass
class Run:
    """Frames of particles with their times, and the free body's position in each tick."""

    times: Array
    frames: list[Array]
    body: Array


@dataclass
class Floe:
    command: str
    backend: str

    def run(self, scene: str, every: int, *options: str, edit: tuple[str, str] = ("", "")) -> Run:
        with tempfile.TemporaryDirectory() as name:
            path, out = Path(name, "scene.toml"), Path(name, "out")
            path.write_text((SCENES / f"{scene}.toml").read_text().replace(*edit))
            flags = ["--backend", self.backend, "--out", str(out), "--every", str(every), *options]
            subprocess.run([self.command, "run", str(path), *flags], check=True, stdout=subprocess.DEVNULL)
            files = sorted(out.glob("particles_*.ply"))
            rows = (out / "bodies.csv").read_text().splitlines()[1:]
            return Run(
                np.array([int(file.stem.split("_")[1]) for file in files]) / TICKS_PER_SECOND,
                [np.frombuffer(file.read_bytes().split(b"end_header\n", 1)[1], VERTEX) for file in files],
                np.array([row.split(",")[2:5] for row in rows], float),
            )


def lake(floe: Floe) -> Iterator[Row]:
    end = floe.run("lake", 600).frames[-1]
    level, speed = 2 * end["at"][:, 1].mean(), np.sqrt(3 * np.mean(end["velocity"] ** 2))
    yield "A pool 5 m deep, spacing 0.05, after 10 s", "Level, m; rms speed, m/s", f"{level:.3f}; {speed:.3f}"


def standing_wave(floe: Floe) -> Iterator[Row]:
    theory = 2 * np.pi / np.sqrt(G * np.pi / 2 * np.tanh(np.pi / 2 * 0.5))
    for spacing in ("0.05", "0.025"):
        run = floe.run("slosh", 3, "--spacing", spacing)
        offset = np.array([frame["at"][:, 0].mean() - 1 for frame in run.frames])
        before = np.flatnonzero(offset[:-1] * offset[1:] < 0)
        zeros = run.times[before] + run.times[1] * offset[before] / (offset[before] - offset[before + 1])
        swings = [np.abs(half).max() for half in np.split(offset, before + 1)[1:-1]]
        period, kept = 2 * np.diff(zeros).mean(), (swings[-1] / swings[0]) ** (2 / (len(swings) - 1))
        yield (
            f"A standing wave in a 2 m tank, spacing {spacing}",
            "Period over theory; height kept each period",
            f"{period / theory:.3f}; {kept:.2f}",
        )


def floating(floe: Floe) -> Iterator[Row]:
    shares = []
    for density in (100, 500, 850):
        run = floe.run("buoyancy", 720, edit=("density = 500", f"density = {density}"))
        at = run.frames[-1]["at"]
        is_apart = np.linalg.norm((at - run.body[-1])[:, ::2], axis=1) > 0.4
        draught = np.clip((2 * at[is_apart, 1].mean() - run.body[-180:, 1].mean()) / 0.5 + 0.5, 0, 1)
        shares.append(f"{3 * draught**2 - 2 * draught**3:.2f}")
    yield "Balls 10 spacings wide, of 100, 500 and 850 kg/m³", "Share under water", "; ".join(shares)


def sinking(floe: Floe) -> Iterator[Row]:
    heights = floe.run("sinking", 60).body[:, 1]
    # With half its volume of added mass, and a drag coefficient of 0.47.
    weight, drag = G * 200 / 1700, 3 * 0.47 / (8 * 0.15) * 1000 / 1700
    theory = np.log(np.cosh(np.sqrt(weight * drag))) / drag
    yield (
        "A ball 6 spacings wide, of 1,200 kg/m³, 0.8 m under water",
        "Fall in 1 s over theory",
        f"{(heights[0] - heights[-1]) / theory:.2f}",
    )


def jet(floe: Floe) -> Iterator[Row]:
    at = floe.run("jet", 120).frames[-1]["at"]
    landing = at[(np.abs(at[:, 1]) < 0.03) & (at[:, 0] > 0.5), 0].mean()
    theory = (0.0314 / (np.pi * 0.05**2)) ** 2 * np.sin(np.radians(120)) / G
    yield "A jet 5 spacings wide, at 60°", "Range over theory", f"{landing / theory:.2f}"


def pipe(floe: Floe) -> Iterator[Row]:
    end = floe.run("pipe", 24).frames[-1]
    is_middle = np.abs(end["at"][:, 1] - np.median(end["at"][:, 1])) < 0.25
    speed, theory = -end["velocity"][is_middle, 1].mean(), 1400 * G * 0.1**2 / (8 * 200)
    yield "200 Pa s in a pipe 8 spacings wide", "Speed over Poiseuille's", f"{speed / theory:.2f}"


def collapsing_column(floe: Floe, data: Path) -> Iterator[Row]:
    run, measured = floe.run("martin_moyce", 1), np.loadtxt(data, delimiter=",", skiprows=1)
    fronts = [(np.quantile(frame["at"][:, 0], 0.999) + 0.0125) / 0.5 for frame in run.frames]
    # The gate took 0.25 units of time to lift, and held the water back for the first unit.
    times, wanted = measured[measured[:, 0] > 1].T
    error = np.interp((times - 0.25) / np.sqrt(2 * G / 0.5), run.times, fronts) / wanted - 1
    yield (
        "Martin and Moyce's collapsing column (1952), spacing 0.025",
        "Worst error in the front, allowing for the gate",
        f"{np.abs(error).max():.1%}",
    )


def dam_break(floe: Floe, data: Path) -> Iterator[Row]:
    run, measured = floe.run("kleefsman", 3), np.loadtxt(data, delimiter=",", skiprows=1)
    errors = []
    for column, x in ((4, 2.638), (2, 0.992)):
        over = [np.all(np.abs(it["at"][:, ::2] - (x, 0.5)) < (0.05, 0.1), axis=1).sum() for it in run.frames]
        depths = np.array(over) * 0.025**3 / (0.1 * 0.2)
        errors.append(np.abs(depths - np.interp(run.times, measured[:, 0], measured[:, column])).mean())
    yield (
        "Kleefsman et al.'s dam break against a box (2005), spacing 0.025",
        "Mean error in depth at gauges H4 and H2, m",
        "; ".join(f"{error:.3f}" for error in errors),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--floe", default="target/release/floe")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--martin-moyce", type=Path, help="CSV of time and front, without units")
    parser.add_argument("--kleefsman", type=Path, help="CSV of time in s, and depth at H1 to H4 in m")
    args = parser.parse_args()
    floe = Floe(args.floe, args.backend)
    cases = [case(floe) for case in (lake, standing_wave, floating, sinking, jet, pipe)]
    for compare, data in ((collapsing_column, args.martin_moyce), (dam_break, args.kleefsman)):
        if data:
            cases.append(compare(floe, data))
    print("| Case | Measure | Result |\n|---|---|---|")
    for case in cases:
        for row in case:
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
