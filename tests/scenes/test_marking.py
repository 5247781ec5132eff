import shutil

import numpy as np
import pytest
from passerby.scenes import Camera, Scene, read_people
from passerby.scenes.marking import marking_page

from .samples import size_error, standing_people, street, write_video

TRUE = Camera.from_pose((400, 240), 5, 25, 50)
NAME = "<img src=x onerror=alert(1)><!--<script> \"'&.mp4"


@pytest.fixture
def page(require):
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    require(chromium, "needs chromium on the PATH")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        yield browser.new_context(offline=True, viewport={"width": 1100, "height": 900}).new_page()
        browser.close()


def test_clicks_become_a_people_file_and_a_scene(page, tmp_path):
    clip = write_video(tmp_path / NAME, street(TRUE, 10), preset="ultrafast")
    scene = Scene([clip], zones={"</script>": np.array([[1, 1], [9, 1], [9, 9]])})
    (tmp_path / "mark.html").write_text(marking_page(scene, tmp_path), encoding="utf-8")
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.goto((tmp_path / "mark.html").as_uri())
    assert page.inner_text("#name") == NAME and page.locator("#frames img").count() == 8
    assert page.is_disabled("#save-people")

    def click(points, **how):
        box = page.locator("#frame").bounding_box()
        for x, y in (np.reshape(points, (-1, 2)) + 0.5) / TRUE.size:
            page.mouse.click(box["x"] + x * box["width"], box["y"] + y * box["height"], **how)

    def save(button):
        with page.expect_download() as download:
            page.click(button)
        download.value.save_as(tmp_path / download.value.suggested_filename)

    people = np.hstack(standing_people(TRUE, 6, np.random.default_rng(0)))
    click([people[0], (5, 5, 9, 90)])
    page.click("#undo")
    page.keyboard.press("Control+z")
    page.keyboard.press("ArrowRight")
    click([*people[1:], (390, 5, 390, 30)])
    click((390, 5), button="right")
    walkable, occluder = [(10, 100), (380, 90), (200, 230)], [(50, 20), (80, 20), (80, 70), (50, 70)]
    page.click("#walkable")
    click([*walkable, walkable[0]])
    page.click("#occluders")
    click(occluder)
    save("#save-scene")
    save("#save-people")

    np.testing.assert_allclose(np.hstack(read_people(tmp_path / "people.csv")), people, atol=0.6)
    marked = Scene.load(tmp_path / "scene.toml")
    np.testing.assert_allclose(marked.walkable, [walkable], atol=0.6)
    np.testing.assert_allclose(marked.occluders, [occluder], atol=0.6)
    assert size_error(marked.camera, TRUE) < 0.05 and list(marked.zones) == ["</script>"]

    (tmp_path / "again.html").write_text(marking_page(marked, tmp_path), encoding="utf-8")
    page.goto((tmp_path / "again.html").as_uri())
    assert (page.locator("#marks line").count(), page.locator("#marks polygon").count()) == (6, 2)
    assert not faults
