"""Which page of the course goes with each section, figure and example of a book: resources/books.json."""

import json
from dataclasses import dataclass
from functools import cache

from engine.language import later, tr
from engine.lessons.course import Listed, course
from resources import RESOURCES

_KINDS = {"section": later("Section {number}"), "figure": later("Fig. {number}"), "example": later("Example {number}")}


@dataclass(frozen=True)
class Reference:
    kind: str
    number: str
    lesson: int  # from 1, as in the menu
    page: int  # from 1

    @property
    def name(self) -> str:
        return tr(_KINDS[self.kind], number=self.number)

    @property
    def listed(self) -> Listed:
        return course()[self.lesson - 1]


def _reference(place: str, lesson: int, page: int) -> Reference:
    kind, number = place.split()
    return Reference(kind, number, lesson, page)


@cache
def books() -> dict[str, tuple[Reference, ...]]:
    return {
        book: tuple(_reference(place, *page) for place, page in pages.items())
        for book, pages in json.loads((RESOURCES / "books.json").read_bytes()).items()
    }
