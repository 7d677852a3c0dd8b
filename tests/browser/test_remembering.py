"""What a visitor has done survives a link, a reload, another page and the Back button."""

import io
import re
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

RIGHT_AND_UP = "(plot) => [0, 4, 8, 1, 5, 9].map((k) => plot._fullLayout.scene._scene.camera.matrix[k])"
RANGES = "(plot) => [...plot._fullLayout.xaxis.range, ...plot._fullLayout.yaxis.range]"


def drag(visitor, *points):
    mouse = visitor.page.mouse
    mouse.move(*points[0])
    mouse.down()
    for point in points[1:]:
        mouse.move(*point, steps=4)
    mouse.up()


def link_of(visitor):
    return visitor.page.url.removeprefix(visitor.address).lstrip("/")


def test_a_link_from_the_top_view_opens_the_same_way_round_and_reset_undoes_it(visit):
    visitor = visit()
    start = visitor.chart().evaluate(RIGHT_AND_UP)
    drag(visitor, (600, 260), (680, 750))
    visitor.page.wait_for_url("**camera=**")
    visitor.page.wait_for_timeout(1000)
    above = visitor.chart().evaluate(RIGHT_AND_UP)
    assert abs(above[5]) < 0.05
    linked = visit(link_of(visitor))
    assert linked.chart().evaluate(RIGHT_AND_UP) == pytest.approx(above, abs=0.05)
    linked.chart().hover()
    linked.chart().get_by_label("Reset the view").click()
    linked.page.wait_for_url(lambda url: "camera" not in url)
    assert linked.settle().chart().evaluate(RIGHT_AND_UP) == pytest.approx(start, abs=0.01)


def test_a_flat_zoom_is_in_the_link_and_ends_with_its_points(visit):
    visitor = visit("?view_as=2D")
    whole = visitor.chart().evaluate(RANGES)
    visitor.chart().hover()
    visitor.chart().get_by_label("Zoom", exact=True).click()
    drag(visitor, (550, 300), (750, 450))
    visitor.page.wait_for_url("**zoom=**")
    zoomed = visitor.chart().evaluate(RANGES)
    assert zoomed[1] - zoomed[0] < 0.6 * (whole[1] - whole[0])
    assert visit(link_of(visitor)).chart().evaluate(RANGES) == pytest.approx(zoomed, abs=0.02 * (whole[1] - whole[0]))
    visitor.press("Male", visitor.sidebar).page.wait_for_url(lambda url: "zoom" not in url)


def test_back_and_forward_step_through_the_sidebar_and_the_pages(visit):
    visitor = visit()
    first = visitor.headline()
    second = visitor.press("Male", visitor.sidebar).headline()
    third = visitor.choose("Preset", "robust").headline()
    assert len({first, second, third}) == 3
    visitor.go("Tour")
    for step, rate, preset in (
        ("back", third, "robust&gender=male"),
        ("back", second, "paper-reduced&gender=male"),
        ("back", first, "paper-reduced&gender=female"),
        ("forward", second, "paper-reduced&gender=male"),
    ):
        getattr(visitor.page, f"go_{step}")()
        expect(visitor.page.get_by_role("combobox", name="Colour by")).to_be_visible()
        expect(visitor.main.locator(".sm-headline .value").first).to_have_text(rate)
        expect(visitor.settle().page).to_have_url(re.compile(f"preset={preset}&"))


def test_folded_controls_show_and_keep_their_settings(visit):
    visitor = visit("?preset=paper-reduced&set=t=3&set=calibrate=true")
    fold, calibrate = visitor.sidebar.get_by_text("Map and classifier"), visitor.sidebar.get_by_text("Calibrate scores")
    time = visitor.sidebar.get_by_role("slider", name="Diffusion time t")
    visitor.press("Male", visitor.sidebar)
    fold.click()
    expect(time).to_have_value("3")
    calibrate.click()
    visitor.page.wait_for_url(lambda url: "calibrate" not in url)
    visitor.choose("Scaling", "Histogram equalisation").page.wait_for_url("**histogram**")
    query, points = parse_qs(urlsplit(visitor.page.url).query), visitor.settle().points()
    fold.click()
    expect(time).to_have_count(0)
    visitor.settle().go("Tour").go("Explore")
    assert (parse_qs(urlsplit(visitor.page.url).query), visitor.points()) == (query, points)
    visitor.choose("Preset", "paper-full")
    fold.click()
    expect(time).to_have_value("1")
    expect(visitor.sidebar.get_by_role("combobox", name="Scaling")).to_have_value("Mean and variance")


def test_a_pinned_setting_outlasts_another_page_and_a_reload(visit):
    visitor = visit("compare").press("Pin the left one here")
    pinned = visitor.points("compare-0")
    visitor.choose("Preset", "paper-full").go("Tour").go("Compare", "Analyse")
    assert visitor.points("compare-1") == pinned != visitor.points("compare-0")
    assert visit(link_of(visitor)).points("compare-1") == pinned


def test_the_tour_shows_greyed_classes_and_keeps_its_keys_after_play(visit):
    visitor = visit()
    visitor.chart().locator(".legend .traces", has_text="espeak").click()
    visitor.page.wait_for_url("**grey=espeak**")
    expect(visitor.go("Tour").main).to_contain_text("Stop 1 of")
    visitor.settle()
    for number in range(2, 7):
        visitor.page.keyboard.press("ArrowRight")
        expect(visitor.main).to_contain_text(f"Stop {number} of")
        visitor.settle()
    expect(visitor.main.locator("h2")).to_have_text("espeak")
    assert (
        visitor.chart().evaluate("(plot) => plot._fullData.find((t) => t.name.startsWith('espeak')).marker.opacity")
        > 0.8
    )
    visitor.main.locator("audio").first.click(position={"x": 25, "y": 17})
    visitor.page.wait_for_function("() => document.querySelector('audio').currentTime > 0")
    visitor.page.keyboard.press("ArrowRight")
    expect(visitor.main).to_contain_text("Stop 7 of")


def test_a_chosen_point_plays_again(visit):
    visitor = visit()
    visitor.hover_point(next(iter(visitor.points())))
    visitor.click()
    visitor.page.wait_for_function("() => document.querySelector('audio')?.ended")
    visitor.settle().click()
    visitor.page.wait_for_function("() => !document.querySelector('audio').ended")


def test_an_image_saved_in_the_dark_is_dark_on_white(visit):
    visitor = visit(scheme="dark")
    visitor.chart().hover()
    picture = np.array(Image.open(io.BytesIO(visitor.download("Save as an image"))).convert("RGBA"))
    assert picture[0, 0].tolist() == [255] * 4
    assert (picture[: len(picture) // 10, :, :3].max(axis=2) < 60).any(), "the legend has no dark text"
