"""The result of checking a recording, in words."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from engine.exact.judging import Earnings
from engine.language import tr
from engine.recordings.differences import Difference


@dataclass(frozen=True, kw_only=True, repr=False)
class RecordingVerdict:
    algorithm: str
    title: str  # English; show it through `tr`
    is_guessed: bool
    steps: int
    is_of_sweeps: bool
    first_difference: Difference | None
    mistakes: tuple[str, ...]  # that together explain every step
    earnings: Earnings | None  # of the last table's greedy policy
    reasons: tuple[str, ...]  # why that is poor, though every update is right
    notes: tuple[str, ...]
    action_names: tuple[str, ...] = field(default=())

    @property
    def is_right(self) -> bool:
        return self.first_difference is None

    @property
    def headline(self) -> str:
        words = {"name": tr(self.title), "count": self.steps}
        if not (difference := self.first_difference):
            if self.is_of_sweeps:
                return tr("Right: all {count:,} sweeps are those of {name}.", **words)
            return tr("Right: the updates of all {count:,} steps are those of {name}.", **words)
        if self.is_of_sweeps:
            return tr(
                "Not right: it first differs from {name} in sweep {step:,}, counting from 0.",
                step=difference.step,
                **words,
            )
        return tr(
            "Not right: it first differs from {name} at step {step:,}, counting from 0.", step=difference.step, **words
        )

    @property
    def entry(self) -> str:
        """The first wrong one, as the user's code would write it."""
        difference = self.first_difference
        assert difference
        return f"V[{difference.state}]" if difference.action is None else f"Q[{difference.state}, {difference.action}]"

    def equations(self) -> list[tuple[str, str, str]]:
        """The book's and the user's: each as a label, its working and its result."""
        if not (difference := self.first_difference):
            return []
        spell = difference.spell
        book = difference.book(spell) if difference.book else tr("unchanged")
        yours = difference.yours(spell) if difference.yours else tr("unchanged") * (difference.got == difference.old)
        return [(tr("The book"), book, spell(difference.expected)), (tr("Yours"), yours, spell(difference.got))]

    def sentences(self) -> Iterator[str]:
        """What follows the equations."""
        yield from self.mistakes
        if (difference := self.first_difference) and not self.mistakes:
            if difference.is_stray:
                yield tr("No update of this step belongs to that entry.")
            elif difference.got == difference.old:
                yield tr("That update is missing.")
            elif self.is_of_sweeps:
                yield tr("No usual mistake explains every step.")
            else:
                yield tr(
                    "No usual mistake explains every step. Your line shows the target that would give your result."
                )
        if self.earnings:
            yield self.earnings.sentence
        yield from self.reasons
        yield from self.notes

    def __repr__(self) -> str:
        lines = [self.headline]
        if difference := self.first_difference:
            action = "" if difference.action is None else f" ({self.action_names[difference.action]})"
            lines.append(f"  {self.entry}{action}")
            for label, working, result in self.equations():
                lines.append(
                    "  " + tr("{name}: {value}", name=label, value=" = ".join(filter(None, (working, result))))
                )
        lines += self.sentences()
        if self.is_guessed:
            lines.append(tr("It was checked as the algorithm that it is most like. Name one to check it as that."))
        return "\n".join(lines)
