import io
import urllib.request

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from spoofmap.core import audio
from spoofmap.core.corpus import open_corpus

CAMERA = "(plot) => Object.values(plot._fullLayout.scene._scene.getCamera().eye)"


def test_the_first_screen_is_the_papers_with_channels_and_measures_in_view(visit):
    visitor = visit(size=(1280, 720))
    expect(visitor.sidebar).to_contain_text("same in every split, and it has shortcuts")
    assert "preset=paper-reduced&gender=female" in visitor.page.url
    for label in ("8000", "mks"):
        expect(visitor.sidebar.get_by_text(label, exact=True).last).to_be_in_viewport(ratio=1)
    assert not visitor.main.locator(".sm-table").first.evaluate("(table) => table.scrollWidth > table.clientWidth")


def test_changing_a_filter_bank_changes_map_and_eer_but_not_the_camera(visit):
    visitor = visit("?gender=pooled")
    expect(visitor.sidebar).to_contain_text("A demo, not ASVspoof")
    points, rate, start = visitor.points(), visitor.headline(), visitor.chart().evaluate(CAMERA)
    mouse = visitor.page.mouse
    mouse.move(600, 400)
    mouse.down()
    mouse.move(700, 450, steps=4)
    mouse.up()
    mouse.wheel(0, 200)
    visitor.page.wait_for_timeout(1500)
    camera = visitor.chart().evaluate(CAMERA)
    assert camera != pytest.approx(start, abs=0.05)

    visitor.press("Inverse gammatone", visitor.sidebar)
    assert visitor.headline() != rate
    assert visitor.points().keys() == points.keys()
    assert visitor.points() != points
    assert visitor.chart().evaluate(CAMERA) == pytest.approx(camera, abs=0.01)

    visitor.press("2D").press("3D").press("Male", visitor.sidebar).choose("Colour by", "Colour: speaker")
    visitor.page.wait_for_url("**camera=**")
    linked = visit(visitor.page.url.partition(visitor.address)[2].lstrip("/"))
    assert (linked.points(), linked.headline()) == (visitor.points(), visitor.headline())
    assert linked.chart().evaluate(CAMERA) == pytest.approx(camera, abs=0.01)
    expect(linked.chart()).not_to_contain_text("bona fide")


def test_clicking_a_point_plays_its_clip_and_explains_it(visit):
    visitor = visit()
    # As happens by itself now and then, on a busy machine.
    visitor.page.evaluate("addEventListener('loadstart', ({target}) => (target.autoplay = false), true)")
    row = visitor.hover_point(next(iter(visitor.points())))
    visitor.click()
    clip, player = open_corpus("demo:studio").clips.loc[row], visitor.main.locator("audio").first
    expect(visitor.main.locator(".sm-clip .name").first).to_have_text(clip.id)
    visitor.page.wait_for_function("() => document.querySelector('audio')?.currentTime > 0")
    heard = audio.load(urllib.request.urlopen(player.evaluate("(player) => player.src")).read())
    assert np.corrcoef(heard, audio.load(clip.file))[0, 1] > 0.9999
    expect(visitor.settle().chart("why-0")).to_contain_text("this clip")
    expect(visitor.chart()).to_contain_text(clip.id[-14:])

    visitor.page.get_by_label("Find a clip", exact=True).fill(clip.id.upper())
    visitor.page.keyboard.press("Enter")
    expect(visitor.main.locator(f".st-key-found-{row}")).to_be_visible()
    visitor.main.get_by_text("Worst mistakes").click()
    expect(visitor.main.locator("[class*=st-key-mistake-]").first).to_be_visible()


def test_a_map_may_leave_the_page_just_after_it_is_drawn(visit):
    visitor = visit()
    plot = visitor.chart().element_handle()
    plot.evaluate("(at) => new MutationObserver(() => at.life.abort()).observe(at, {attributeFilter: ['data-draws']})")
    visitor.sidebar.locator("button").get_by_text("Male", exact=True).click()
    visitor.page.wait_for_function("(plot) => !plot.isConnected && plot.dataset.busy === '0'", arg=plot)
    assert visitor.script_errors == []


def test_a_map_is_busy_until_it_has_taken_a_new_size_and_its_camera_has_arrived(visit):
    narrow = """async (plot) => {
      plot.style.width = '300px';
      await new Promise((resolve) => new ResizeObserver(resolve).observe(plot));
      while (+plot.dataset.busy) await plot.queue;
      const scene = plot._fullLayout.scene._scene;
      scene.glplot.redraw();
      return [plot._fullLayout.width, Array.from(scene.camera.eye), Object.values(plot.layout.scene.camera.eye)];
    }"""
    width, shown, wanted = visit().chart().evaluate(narrow)
    assert width == 300
    assert shown == pytest.approx(wanted, abs=0.01)


def test_a_lasso_selection_downloads_and_the_legend_greys_out(visit):
    visitor = visit("?view_as=2D")
    visitor.chart().locator(".legend .traces", has_text="flite").click()
    visitor.page.wait_for_url("**grey=flite**")
    flite = visitor.settle().chart().evaluate("(plot) => plot._fullData.find((trace) => trace.name === 'flite')")
    assert (flite["visible"], flite["marker"]["color"]) == (True, "#9aa0aa")

    box, mouse = visitor.chart().locator(".nsewdrag").bounding_box(), visitor.page.mouse
    mouse.move(box["x"] + 3, box["y"] + 3)
    mouse.down()
    for across, down in ((0.5, 0.01), (0.5, 0.99), (0.01, 0.99)):
        mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=3)
    mouse.up()
    with visitor.page.expect_download() as download:
        visitor.main.get_by_role("button", name="Selection").click()
    chosen = pd.read_csv(io.BytesIO(download.value.path().read_bytes()))
    across = np.array([place[0] for place in visitor.points().values()])
    assert 0 < len(chosen) < len(across)
    assert len(chosen) == np.sum(across <= chosen.coordinate_1.max() + 1e-6)


def test_odd_selections_get_a_sentence_or_a_map(visit):
    visitor = visit("?bank=gammatone:10:3:chi&set=coordinates=1&set=classifier=svm&boundary=true&z=4")
    assert len(visitor.points()) > 100
    visitor.press("278", visitor.sidebar)
    expect(visitor.main.get_by_role("alert")).to_contain_text("No feature is chosen")
    visitor.choose("Preset", "paper-full")
    assert len(visitor.points()) > 100
    expect(visit("?bank=nonsense").sidebar).to_contain_text("There is no bank 'nonsense'")
