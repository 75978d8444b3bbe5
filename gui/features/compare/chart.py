"""The open comparison's chart, and what must be said of it."""

import numpy as np

from engine.language import tr
from gui.features.compare.document import ComparisonDocument
from gui.figures.chart import Chart
from gui.figures.comparison import comparison_chart


def chart_of(document: ComparisonDocument) -> Chart:
    digest = document.sampling.digest
    summary = digest.summaries[document.plotting, document.band] if digest else None
    return comparison_chart(document.comparison, summary, document.plotting, document.studio.theme)


def chart_notes(document: ComparisonDocument, chart: Chart) -> str:
    """What the lines and the bands are, and what is missing from them."""
    if not (digest := document.sampling.digest):
        return document.sampling.problem or tr("No seed has finished yet.")
    notes = [digest.results.description(document.band)]
    means = np.array([line.y for line in chart.lines])
    if not np.isfinite(means).all():
        notes.append(tr("A gap: some seed has no finite score there."))
    if chart.y.is_logarithmic and (means <= 0).any():
        notes.append(tr("A logarithmic scale shows only what is above 0."))
    if document.plotting == "curves" and len(means) < len(document.comparison.entrants):
        notes.append(tr("Only the grids' runs are drawn."))
    return " ".join(notes)
