import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.files.examples import examples
from engine.lessons.course import course
from engine.lessons.lesson import Steps
from engine.lessons.lesson_file import open_lesson
from gui.features.lessons import recovery
from gui.window import autosave as keeper
from tests.gui.features.test_lessons import begin, controller_of
from tests.gui.user import LEFT, choosing_file, pixels, pressing


def click(user, button):
    QTest.mouseClick(button, LEFT)
    return user.rest()


def write(field, text):
    field.setFocus()
    QTest.keyClicks(field, text)


def titles(controller):
    return [page.title.get("en") for page in controller.classroom.lesson.pages]


def test_a_lecturer_makes_a_lesson_and_a_student_sees_the_same_numbers(launch, tmp_path):
    user, path = launch(), tmp_path / "week 1.json"
    user.drag((0, 1)).studio.runner.choose("q-learning", {"alpha": 0.3}, 7)
    user.studio.runner.step(500)
    asked = user.rest().keys("Ctrl+L").rest().values.copy()
    editor = controller_of(user).editor
    write(editor.lesson_title, "Week 1")
    write(editor.boxes["question"], "Best of 5 <b>moves</b>?")
    QTest.keyClick(editor.boxes["question"], Qt.Key.Key_Return)
    write(editor.boxes["answer"], "Look.")
    user.pick(editor.language, "zh_CN")
    editor.boxes["answer"].insertPlainText("请看。")
    user.studio.runner.step(5000)
    answered = click(user.rest(), editor.for_answer).values.copy()
    user.type_into(editor.steps, "2").pick(editor.comparison, "epsilon")
    with user.answering(choosing_file(path)):
        click(user, editor.save)
    (page,) = open_lesson(path).pages
    assert (page.question, page.answer) == ({"en": "Best of 5 <b>moves</b>?\n"}, {"en": "Look.", "zh_CN": "请看。"})
    assert (page.steps, page.comparison) == (Steps("steps", 2), "epsilon")

    student = launch()
    student.window.files.open_path(path)
    assert asked.any() and np.array_equal(student.rest().values, asked)
    assert np.array_equal(student.keys("PgDown").rest().values, answered)
    assert student.keys("PgDown").rest().studio.session.snapshot.moment.counts["steps"] == 5501


def test_pages_come_from_several_worlds_and_can_be_reordered_and_deleted(user):
    controller = controller_of(user)
    for key in ("zhao-fig4.2", "cs188-book", "zhao-fig4.3"):
        user.window.files.open_example(key)
        user.focus()
        user.rest().keys("Ctrl+L")
        write(controller.editor.page_title, key)
        user.pick(controller.editor.pages, controller.classroom.place.page)
    click(user, controller.editor.earlier)
    assert titles(controller) == ["zhao-fig4.2", "zhao-fig4.3", "cs188-book"]
    with user.answering(pressing("Delete the page")):
        click(user, controller.editor.delete)
    assert titles(controller) == ["zhao-fig4.2", "cs188-book"] and user.rest().studio.session.world.shape == (3, 4)


def test_unsaved_pages_are_never_dropped_without_a_question(user, tmp_path):
    controller = controller_of(user.keys("Ctrl+L"))
    for leave in (user.window.close, lambda: begin(user, 1), lambda: click(user, controller.editor.leave)):
        with user.answering(pressing("Cancel")):
            leave()
        assert controller.classroom.is_modified and controller.editor.isVisible()
    click(user, controller.editor.play).window.files.open_example("cs188-book")
    assert controller.editor.isVisible()
    with user.answering(pressing("Save"), choosing_file(tmp_path / "kept.json")):
        click(user, controller.editor.leave)
    assert (
        open_lesson(tmp_path / "kept.json").pages[0].scene.world.shape == (5, 5) and not controller.editor.isVisible()
    )


def test_a_shipped_lesson_is_edited_as_a_copy_which_then_saves_in_place(user, tmp_path):
    controller, path = begin(user, 1), tmp_path / "mine.json"
    click(user, controller.bar.edit)
    write(controller.editor.page_title, "A ")
    with user.answering(choosing_file(path)):
        click(user, controller.editor.save)
    write(controller.editor.page_title, "B ")
    user.keys("Ctrl+S")
    shipped = open_lesson(course()[0].path)
    assert open_lesson(path).pages[0].title["en"] == "A B " + shipped.pages[0].title["en"]
    assert open_lesson(path).pages[1:] == shipped.pages[1:]
    path.write_text("a colleague's version")
    write(controller.editor.page_title, "C ")
    with user.answering(pressing("Cancel")):
        user.keys("Ctrl+S")
    assert path.read_text() == "a colleague's version" and controller.classroom.is_modified


def test_an_author_who_paints_on_a_page_is_asked_whether_the_page_should_keep_it(user):
    controller = begin(user, 1)
    click(user, controller.bar.edit)
    for page, answer in enumerate(("Put them in", "Leave the page as it was")):
        user.keys("B").drag((1, 0)).rest()
        with user.answering(pressing(answer)):
            controller.editor.pages.activated.emit(page + 1)
    assert [page.scene.world.letters()[1] for page in controller.classroom.lesson.pages[:2]] == ["#G", ".G"]
    assert user.pick(controller.editor.pages, 1).rest().studio.session.world.letters()[1] == ".G"


def test_a_page_keeps_the_curves_only_if_they_are_in_sight(user):
    editor = controller_of(user.keys("Right").rest().keys("Ctrl+L")).editor
    assert editor.curves.isChecked() and user.window.curves.isVisible()
    editor.curves.click()
    click(user, editor.add)
    assert [page.scene.view.curve for page in controller_of(user).classroom.lesson.pages] == ["residual", None]
    assert not user.window.curves.isVisible()


def test_a_run_that_was_edited_on_the_way_is_shown_as_the_page_will_replay_it(user):
    user.keys("Right", "Right").rest().drag((4, 2)).rest().keys("Right").rest()
    with user.answering(pressing("Use it anyway")):
        user.keys("Ctrl+L")
    replayed = controller_of(user).classroom.scene.played().tables().values[:-1]
    assert np.array_equal(user.rest().values.ravel(), replayed)


def test_unsaved_pages_survive_a_crash(launch, monkeypatch):
    monkeypatch.setattr(keeper, "INTERVAL", 10)
    user = launch().keys("Ctrl+L")
    write(controller_of(user).editor.lesson_title, "Week 2")
    draft = user.studio.findChild(recovery.LessonAutosave).draft
    user.wait_until(lambda: draft.path.exists() and "Week 2" in draft.path.read_text("utf-8"))
    later = launch()  # The first program still runs, so this one must not offer its draft.
    draft.release()
    with later.answering(pressing("Recover")):
        later.studio.findChild(recovery.LessonAutosave).offer_recovery(later.window)
    controller = controller_of(later)
    assert controller.editor.lesson_title.text() == "Week 2" and controller.classroom.is_modified
    with later.answering(pressing("Don't save")):
        click(later, controller.editor.leave)
    assert not draft.path.exists()


def test_the_gallery_pictures_every_example_and_opens_the_one_found(user):
    def look(gallery):
        user.wait_until(lambda: not gallery.job.is_busy)
        assert gallery.tiles.count() == len(examples()) and pixels(gallery.tiles).std() > 20
        assert not any(gallery.tiles.item(index).icon().isNull() for index in range(len(examples())))
        write(gallery.search, "no such world")
        assert not gallery.ok.isEnabled()
        gallery.search.clear()
        write(gallery.search, "SUTTON cliff")
        assert "Example 6.6" in gallery.details.text()
        QTest.keyClick(gallery.search, Qt.Key.Key_Return)

    with user.answering(look):
        user.keys("Ctrl+G")
    assert user.studio.session.world.letters()[-1] == "SCCCCCCCCCCG"
