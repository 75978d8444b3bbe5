import pytest

from engine.files.examples import example, examples
from engine.lessons.books import books
from engine.lessons.course import course
from engine.lessons.lesson_file import open_lesson


def terrain(world):
    return [line.replace("S", ".") for line in world.letters()]


def test_every_chapter_of_zhao_has_a_page():
    assert {each.number.split(".")[0] for each in books()["Zhao"]} == set(map(str, range(1, 11)))


@pytest.mark.parametrize(("book", "prefix"), [("Zhao", "zhao"), ("Sutton & Barto", "sb")])
def test_a_figures_page_shows_the_map_of_its_example(book, prefix):
    lessons = [open_lesson(each.path) for each in course()]
    checked = 0
    for each in books()[book]:
        page = lessons[each.lesson - 1].pages[each.page - 1]
        key = f"{prefix}-{ {'figure': 'fig', 'example': 'ex'}.get(each.kind) }{each.number}"
        if maps := [terrain(example(found.key).world) for found in examples() if found.key.startswith(key)]:
            assert terrain(page.scene.world) in maps, key
            checked += 1
    assert checked > 5
