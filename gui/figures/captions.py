"""What a figure says of its run."""

from engine.comparisons.contenders import spelled
from engine.language import tr
from engine.runs.snapshot import Moment, Snapshot
from engine.view import Heat
from gui.charts.run_curves import UNIT_NAMES


def progress_text(moment: Moment) -> str:
    units = reversed(moment.algorithm.counted_in)
    counts = (tr("{name}: {value}", name=tr(UNIT_NAMES[unit]), value=f"{moment.counts[unit]:,}") for unit in units)
    return " · ".join([tr(moment.algorithm.title), *counts])


def values_text(snapshot: Snapshot, heat: Heat) -> str:
    """Away from the window's controls, errors and visits must not be taken for the values."""
    if heat == "visits" and snapshot.cell_visits is not None:
        return tr("Visits to each cell")
    if heat == "error" and snapshot.moment and snapshot.errors is not None:
        return tr("Errors against {target}", target=tr(snapshot.moment.target_label))
    return tr("The answer's errors") if heat == "error" and snapshot.is_table else snapshot.caption


def settings_note(moment: Moment) -> str:
    """The settings that the window has in sight, any others that were changed, and a learner's seed."""
    described = moment.algorithm.settings
    values = moment.settings
    decays = {each.decay for each in described if each.common and values.get(each.decay)}
    parts = {
        tr(each.label): spelled(values[each.name], each)
        for each in described
        if each.common or each.name in decays or values[each.name] != each.default
    }
    if moment.algorithm.usual_seeds > 1:
        parts[tr("Seed")] = str(moment.seed)
    texts = (tr("{name}: {value}", name=name, value=value) for name, value in parts.items())
    return " · ".join(text.replace(" ", "\N{NO-BREAK SPACE}") for text in texts)
