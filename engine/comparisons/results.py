"""The scores of many seeds, their mean, the band around it, and their CSV."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
lazy from scipy.special import stdtrit

from engine.arrays import Floats
from engine.comparisons.comparison import Comparison
from engine.files.atomic import atomic_write
from engine.files.tables import as_cell_text, csv_text
from engine.language import later, tr

Band = Literal["confidence", "spread"]
BANDS: Mapping[Band, str] = {
    "confidence": later("95% confidence interval of the mean"),
    "spread": later("middle 80% of the seeds"),
}


class Summary(NamedTuple):
    """Over the seeds. With one seed, or where some seed's score is not finite, there is no band: NaN."""

    mean: Floats
    low: Floats
    high: Floats


def summarise(scores: Floats, band: Band) -> Summary:
    """Of scores whose second axis is the seed. No seed is left out, so one that has no score spoils the mean."""
    seeds = scores.shape[1]
    with np.errstate(invalid="ignore", over="ignore"):
        mean = scores.mean(axis=1)
        if seeds < 2:
            return Summary(mean, mean * np.nan, mean * np.nan)
        if band == "spread":
            low, high = np.where(np.isfinite(mean), np.quantile(scores, [0.1, 0.9], axis=1), np.nan)
            return Summary(mean, low, high)

        reach = stdtrit(seeds - 1, 0.975) * scores.std(axis=1, ddof=1) / np.sqrt(seeds)
        return Summary(mean, mean - reach, mean + reach)


@dataclass(frozen=True, eq=False)
class Results:
    comparison: Comparison
    scores: Floats  # by entrant, seed and point; only the seeds that every entrant has finished

    @property
    def seeds(self) -> int:
        return int(self.scores.shape[1])

    def description(self, band: Band) -> str:
        """What the line and the band are."""
        first = self.comparison.first_seed
        if self.seeds == 1:
            return tr("One seed: {seed}.", seed=first)
        seeds = {"count": self.seeds, "first": first, "last": first + self.seeds - 1}
        return tr("Mean of {count} seeds ({first} to {last}). Band: {band}.", band=tr(BANDS[band]), **seeds)

    def curves(self, band: Band) -> Summary:
        """By entrant and point."""
        return summarise(self.scores, band)

    def at_end(self, band: Band) -> Summary:
        """By entrant."""
        return summarise(self.scores[:, :, -1], band)

    def overall(self, band: Band) -> Summary:
        """By entrant: each seed's average along the axis, over the points where it has a score."""
        points = self.comparison.points()
        widths = np.diff(points, prepend=0) * ~np.isnan(self.scores)
        with np.errstate(invalid="ignore"):
            return summarise((np.where(widths, self.scores, 0) * widths).sum(axis=2) / widths.sum(axis=2), band)

    def csv(self, each_seed: bool = False) -> Iterator[str]:
        """In pieces. A row for each entrant and point, with the mean and both bands, or with each seed's score."""
        comparison = self.comparison
        measure = self.comparison.measure
        if each_seed:
            names = [f"{measure}_seed_{seed}" for seed in comparison.seed_list[: self.seeds]]
            table = self.scores.transpose(0, 2, 1)
        else:
            names = [f"{measure}_{part}" for part in ("mean", "ci95_low", "ci95_high", "p10", "p90")]
            table = np.stack([*self.curves("confidence"), *self.curves("spread")[1:]], axis=2)
        swept = [comparison.sweep.setting] if comparison.sweep else []
        yield csv_text([["run", "algorithm", *swept, "seeds", comparison.axis, *names]])
        for entrant, rows in zip(comparison.entrants, table, strict=True):
            who = [as_cell_text(entrant.label), entrant.algorithm.name, *[entrant.swept] * len(swept), self.seeds]
            yield csv_text(
                [*who, x, *("" if np.isnan(score) else score for score in row)]
                for x, row in zip(comparison.points().tolist(), rows.tolist(), strict=True)
            )

    def save_csv(self, path: Path | str, each_seed: bool = False) -> None:
        with atomic_write(path) as file:
            file.write("\ufeff".encode())  # Without it, Excel garbles ε and Chinese.
            file.writelines(piece.encode() for piece in self.csv(each_seed))
