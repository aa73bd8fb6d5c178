"""Cactus and scatter plots. They need the `plot` extra."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from equikern.backends.bench.measure import RACE, VIRTUAL_BEST, Measurement

_STYLES = {RACE: "k.-", VIRTUAL_BEST: "k:"}


def draw(measurements: Sequence[Measurement], folder: Path) -> list[Path]:
    """There must be at least one measurement."""
    figures = {folder / "cactus.svg": _cactus(measurements), folder / "scatter.svg": _scatter(measurements)}
    for path, figure in figures.items():
        figure.savefig(path, metadata={"Date": None})
    return list(figures)


def _cactus(measurements: Sequence[Measurement]) -> Figure:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for entrant in measurements[0].runs:
        times = sorted(run.seconds for one in measurements if (run := one.runs[entrant]).solved)
        axes.plot(range(1, len(times) + 1), times, _STYLES.get(entrant, ".-"), markersize=3, label=entrant)
    axes.set(xlabel=f"queries solved, of {len(measurements)}", ylabel="seconds allowed for each", yscale="log")
    axes.legend()
    return figure


def _scatter(measurements: Sequence[Measurement]) -> Figure:
    """The race against each other entrant. An unsolved query lies at twice the time allowed."""
    others = [entrant for entrant in measurements[0].runs if entrant != RACE]
    times = [run.par2 for one in measurements for run in one.runs.values()]
    limits = (min(times) / 2, max(times) * 2)
    figure = Figure(figsize=(3 * len(others) + 1, 3.2), layout="constrained")
    for axes, entrant in zip(figure.subplots(1, len(others), sharey=True), others, strict=True):
        axes.plot(limits, limits, color="grey", linewidth=0.5)
        for logic in sorted({one.query.logic for one in measurements}):
            group = [one.runs for one in measurements if one.query.logic == logic]
            axes.scatter([runs[entrant].par2 for runs in group], [runs[RACE].par2 for runs in group], 10, label=logic)
        axes.set(xlabel=f"{entrant} (s)", xscale="log", yscale="log", xlim=limits, ylim=limits)
    figure.axes[0].set_ylabel("race (s)")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right upper")
    return figure
