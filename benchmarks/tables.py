"""Figures as Markdown tables, and the check that two sides computed the same thing."""

from collections.abc import Iterable, Sequence

import click
import numpy as np
from numpy.typing import ArrayLike


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Each row appears as soon as it is measured."""
    click.echo(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        click.echo(f"| {' | '.join(row)} |")


def figure(value: float) -> str:
    """A positive number, to about three digits."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def nanoseconds(seconds: float) -> str:
    return f"{figure(seconds * 1e9)} ns"


def megabytes(count: int) -> str:
    return f"{count / 1e6:,.0f} MB"


def times(ratio: float) -> str:
    return f"{figure(ratio)}x"


def agreement(ours: ArrayLike, theirs: ArrayLike, tolerance: float) -> str:
    """The largest difference. Past the tolerance, a ratio of times would mean nothing."""
    if np.shape(ours) != np.shape(theirs):
        raise click.ClickException(f"{np.size(ours)} values stand against {np.size(theirs)}")
    difference = float(np.max(np.abs(np.subtract(ours, theirs))))
    if not difference <= tolerance:
        raise click.ClickException(f"the two sides differ by {difference}, not within {tolerance}")
    return f"{difference:.0e}"
