import json
from dataclasses import replace
from pathlib import Path

import pytest

from engine.errors import InputError
from engine.language import set_language
from engine.lessons.course import course
from engine.lessons.lesson import MAX_PAGES, MAX_TEXT, Lesson, Moment, Page, Place, Steps, spoken
from engine.lessons.lesson_file import lesson_from_text, lesson_text, open_lesson, save_lesson

SAVED = Path(__file__).parents[1] / "fixtures" / "lesson-v1.json"


def one_page(scene=None, **page):
    pages = [{"scene": {"world": "zhao-fig4.2", **(scene or {})}, **page}]
    return json.dumps({"format": "gridworld-studio/lesson", "version": 1, "pages": pages})


def test_a_version_1_file_opens():
    lesson = open_lesson(SAVED)
    (page,) = lesson.pages
    assert lesson.title == {"en": "Two sweeps", "zh_CN": "两次扫描"}
    assert (page.scene.view.numbers, page.reveal.view.numbers, page.steps) == (False, True, Steps("sweeps", 2))
    assert list(page.reveal.played().tables().values[:4]) == [0, 1, 1, 1]


@pytest.mark.parametrize("listed", course(), ids=lambda listed: listed.path.stem)
def test_a_saved_lesson_opens_unchanged_and_names_no_example(listed, tmp_path):
    lesson = open_lesson(listed.path)
    save_lesson(tmp_path / "课.json", lesson)
    assert open_lesson(tmp_path / "课.json") == lesson
    assert all(page["scene"]["world"]["map"] for page in json.loads(lesson_text(lesson))["pages"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad_opens(encoding):
    assert lesson_from_text(SAVED.read_text("utf-8").replace("\n", "\r\n").encode(encoding)) == open_lesson(SAVED)


def test_a_reveal_keeps_what_it_does_not_name():
    scene = {"changes": {"rewards": {"goal": 5}}, "view": {"heat": "q", "cell": [0, 1]}, "at": {"count": 3}}
    reveal = {"Changes": {"Rewards": {"Boundary": None}}, "view": {"Cell": None}}
    shown = lesson_from_text(one_page(scene, reveal=reveal)).pages[0].reveal
    assert (shown.world.rewards.goal, shown.world.rewards.boundary) == (5, None)
    assert (shown.view.heat, shown.view.cell, shown.at) == ("q", None, Moment("ticks", 3))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (one_page({"world": "zhao-fig4.22"}), r"pages\[0\].scene.world: .*zhao-fig4.2"),
        (one_page({"world": None}), r"pages\[0\].scene: .*world.* missing"),
        (one_page({"changes": {"gamma": 2}}), r"pages\[0\].scene.changes.gamma: "),
        (one_page({"run": {"algorithm": "sarse"}}), r"scene.run: .*sarsa"),
        (one_page({"run": {"settings": {"alpha": 1}}}), r"scene.run: .*alpha"),
        (one_page({"at": {"unit": "episodes", "count": 1}}), r"scene.at: episodes"),
        (one_page({"at": {"count": -1}}), r"scene.at.count: "),
        (one_page({"view": {"heet": "q"}}), r"scene.view: .*heat"),
        (one_page({"view": {"epsilon": 2}}), r"scene.view: epsilon"),
        (one_page(reveal={"view": {"cell": [2, 0]}}), r"reveal.view.cell: is outside"),
        (one_page(steps={"unit": "episodes", "count": 1}), r"pages\[0\].steps: episodes"),
        (one_page(text={"zh": "文字"}), r"pages\[0\].text: .*zh_CN"),
        (one_page(text="x" * (MAX_TEXT + 1)), r"pages\[0\].text: .*limit"),
        (one_page(anwser="x"), r"pages\[0\]: .*answer"),
        ('{"format": "gridworld-studio/lesson", "version": 1, "pages": []}', "pages: must not be empty"),
        ('{"format": "gridworld-studio/lesson", "version": 2}', "version: .*newer"),
        ('{"format": "gridworld-studio/world", "version": 1}', "format: "),
    ],
    ids=lambda value: value[:24],
)
def test_a_fault_is_named_with_its_place(content, message):
    with pytest.raises(InputError, match=message) as raised:
        lesson_from_text(content)
    assert "\n" not in str(raised.value)


def test_a_lesson_that_could_not_be_opened_again_is_not_saved(tmp_path):
    lesson, path = open_lesson(SAVED), tmp_path / "lesson.json"
    save_lesson(path, lesson)
    with pytest.raises(InputError, match="limit"):
        save_lesson(path, replace(lesson, pages=lesson.pages * (MAX_PAGES + 1)))
    assert open_lesson(path) == lesson


def test_text_falls_back_to_the_language_that_it_has():
    set_language("zh_CN")
    try:
        assert [spoken(text) for text in ({"en": "a", "zh_CN": "甲"}, {"en": "a"}, {})] == ["甲", "a", ""]
    finally:
        set_language("en")
    assert spoken({"zh_CN": "甲"}) == "甲"


def test_a_reader_reveals_then_steps_then_turns_the_page():
    (asking,) = open_lesson(SAVED).pages
    lesson = Lesson({}, (asking, Page(asking.scene)))
    places = [Place()]
    while following := lesson.after(places[-1]):
        places.append(following)
    assert places == [(0, False, 0), (0, True, 0), (0, True, 1), (0, True, 2), (1, False, 0)]
    assert [lesson.before(place) for place in places] == [None, *places[:3], places[1]]


def test_the_manuals_example_says_what_it_shows():
    manual = (Path(__file__).parents[3] / "docs" / "lessons.md").read_text("utf-8")
    run = lesson_from_text(manual.split("```json")[1].split("```")[0]).pages[0].reveal.played()
    assert run.tables().values[3] == 1
    run.advance("sweeps", 3)
    assert run.tables().values[3] == 1.875
