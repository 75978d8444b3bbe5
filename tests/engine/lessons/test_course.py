import re
from importlib import import_module
from pathlib import Path

import pytest

from engine.comparisons.file import READY_MADE
from engine.language import LANGUAGES
from engine.lessons.course import course
from engine.lessons.lesson_file import TEXT_FIELDS, open_lesson
from tests.engine.lessons.lesson_numbers import PAGES
from tests.engine.lessons.lesson_scenes import Shown

# Each of these adds its pages to PAGES, with lesson_numbers.page.
for module in sorted(Path(__file__).parent.glob("numbers_of_*.py")):
    import_module(f"tests.engine.lessons.{module.stem}")

LESSONS = {int(listed.path.name.partition("-")[0]): open_lesson(listed.path) for listed in course()}
ALL_PAGES = [
    pytest.param(number, index, page, id=f"{number}.{index}")
    for number, lesson in LESSONS.items()
    for index, page in enumerate(lesson.pages, 1)
]
# Digits that are part of a name or a formula, and no claim about the world.
NOT_A_CLAIM = re.compile(r"s\d+|L1|TD\(0\)|A[23]C|(1/)?\(1 [−-] γ\)")


def quoted(page, language):
    words = " ".join(getattr(page, name)[language] for name in TEXT_FIELDS)
    return re.findall(r"-?\d+(?:\.\d+)?", NOT_A_CLAIM.sub("", words).replace("−", "-"))


def test_every_lesson_has_its_own_number_and_three_to_five_checked_pages():
    assert len(LESSONS) == len(course())
    assert all(3 <= len(lesson.pages) <= 5 and set(lesson.title) == set(LANGUAGES) for lesson in LESSONS.values())
    assert set(PAGES) == {each.values[:2] for each in ALL_PAGES}


@pytest.mark.parametrize(("number", "index", "page"), ALL_PAGES)
def test_every_quoted_number_is_the_engines(number, index, page):
    computed = PAGES[number, index](Shown(page.scene), Shown(page.last_scene))
    for language in LANGUAGES:
        written = quoted(page, language)
        assert len(written) == len(computed), (language, written, computed)
        for text, value in zip(written, computed, strict=True):
            half_a_digit = 0.5 * 10.0 ** -len(text.partition(".")[2])
            # A whole number may round a large value, but 1 must not stand for 0.6.
            allowed = half_a_digit if "." in text else min(half_a_digit, 0.01 * abs(value) + 1e-9)
            assert abs(float(text) - value) <= allowed + 1e-9, (language, text, value)


@pytest.mark.parametrize(("number", "index", "page"), ALL_PAGES)
def test_every_page_asks_before_it_shows(number, index, page):
    assert page.reveal not in (None, page.scene)
    assert page.question["en"].endswith(("?", ".")) and page.question["zh_CN"].endswith(("？", "。"))
    assert not page.comparison or page.comparison in READY_MADE
