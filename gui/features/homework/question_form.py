"""What the table holds, what it is compared with, and how closely."""

from PySide6.QtWidgets import QWidget

from engine.homework.reference import MAX_SWEEPS
from engine.language import tr
from engine.limits import MAX_REWARD
from gui.features.homework.checks import AnswerChecks
from gui.widgets.controls import Choice, NumberField
from gui.widgets.layouts import row, text_label
from gui.widgets.settings_form import check_box, form

_LEARNED = "learned"


class QuestionForm(QWidget):
    def __init__(self, checks: AnswerChecks) -> None:
        super().__init__()
        self._checks = checks
        kinds = {None: tr("Tell by its shape"), "v": tr("State values V"), "q": tr("Action values Q")}
        self.kind = Choice(
            tr("The table holds"),
            {**kinds, "policy": tr("A policy")},
            tr("A policy written as action numbers looks like values, so choose it here."),
        )
        subjects = {
            (False, False): tr("The optimum"),
            _LEARNED: tr("The optimum, as a learned table"),
            (True, False): tr("The painted policy's values"),
            (False, True): tr("A sweep of value iteration"),
            (True, True): tr("A sweep of policy evaluation"),
        }
        self.subject = Choice(tr("Compare with"), subjects, tr("Where no policy is painted, it is uniformly random."))
        self.sweeps = NumberField(
            tr("Sweep k"), 0, MAX_SWEEPS, whole=True, tip=tr("The values start from zeros, at k = 0.")
        )
        self.in_place = check_box(tr("In place"), tr("Each backup uses the newest values, in reading order."))
        self.tolerance = NumberField(
            tr("Tolerance"),
            0,
            MAX_REWARD,
            blank=tr("automatic"),
            tip=tr("The largest error to accept. Left empty, it allows for the digits given and a stopping threshold."),
        )
        self.epsilon = NumberField("ε", 0, 1, tip=tr("The chance of a random action, in the policy compared with."))
        self._rows = form()
        self._sweep_row = row(self.sweeps, self.in_place, None, spacing=8)
        self._rows.addRow(tr("The table holds"), self.kind)
        self._rows.addRow(tr("Compare with"), self.subject)
        self._rows.addRow(tr("Sweep k"), self._sweep_row)
        self._rows.addRow(tr("Tolerance"), row(self.tolerance, None, text_label("ε"), self.epsilon))
        self.setLayout(self._rows)

        question = checks.question
        self.kind.show_value(question.kind)
        self.subject.show_value(_LEARNED if question.learned else (question.painted, question.sweeps is not None))
        self.sweeps.show_value(1 if question.sweeps is None else question.sweeps)
        self.in_place.setChecked(question.in_place)
        self.tolerance.show_value(question.tolerance)
        self.epsilon.show_value(question.epsilon)
        self._rows.setRowVisible(self._sweep_row, question.sweeps is not None)
        fields = self.sweeps.entered, self.tolerance.entered, self.epsilon.entered
        for signal in (self.kind.picked, self.subject.picked, self.in_place.clicked, *fields):
            signal.connect(self._send)

    def _send(self) -> None:
        is_learned = self.subject.value == _LEARNED
        painted, is_sweep = (False, False) if is_learned else self.subject.value
        for field in (self.epsilon, self.tolerance):
            field.setEnabled(not is_learned)
        self._rows.setRowVisible(self._sweep_row, is_sweep)
        self._checks.ask(
            kind=self.kind.value,
            painted=painted,
            sweeps=self.sweeps.value if is_sweep else None,
            in_place=is_sweep and self.in_place.isChecked(),
            learned=is_learned,
            epsilon=0.0 if is_learned else self.epsilon.value,
            tolerance=self.tolerance.value,
        )
