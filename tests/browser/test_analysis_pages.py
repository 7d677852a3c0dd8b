import re

import pytest
from dashboard import framing
from playwright.sync_api import expect

from spoofmap.core.corpus import open_corpus
from spoofmap.core.detection import load
from spoofmap.core.forge.attacks import ATTACKS


def test_the_tour_tells_the_story_and_stops_at_every_attack(visit):
    visitor = visit("tour")
    title = visitor.main.locator("h2")
    expect(title).to_have_text("The paper's clusters")
    studio = float(visitor.headline()[:-1])
    expect(visitor.press("Next").chart("shortcuts")).to_contain_text("noise floor")

    def rate_at(stop):
        expect(visitor.press("Next").main).to_contain_text(f"Stop {stop} of")
        return float(visitor.settle().headline()[:-1])

    failing, holding = rate_at(3), rate_at(4)
    assert failing > 2 * max(studio, holding)
    expect(visitor.press("Next").main).to_contain_text("Stop 5 of 13")
    expect(visitor.main).to_contain_text(ATTACKS[title.inner_text()].description)
    expect(visitor.main.locator("audio")).to_have_count(2)
    visitor.press("Back").press("Set the sidebar to this")
    assert "corpus=demo%3Avoices&preset=robust" in visitor.page.url


def test_results_fit_a_laptop_and_take_another_systems_scores(visit):
    visitor = visit("results?corpus=demo:voices&preset=paper-reduced", size=(1280, 720))
    assert not visitor.main.locator(".sm-table").first.evaluate("(table) => table.scrollWidth > table.clientWidth")
    expect(visitor.main.locator("table td").last).to_have_text(re.compile(r"\d\.\d{4}"))

    clips = open_corpus().clips.query("split == 'eval'").iloc[1:]
    lines = (
        f"{clip.id} {2 * (clip.attack not in ('bonafide', 'lpc')) + clip.Index / 1e4}" for clip in clips.itertuples()
    )
    visitor.main.get_by_role("tab", name="Another system").click()
    visitor.settle().upload(("theirs.txt", "\n".join(lines).encode()))
    expect(visitor.main).to_contain_text("look inverted")
    expect(visitor.main).to_contain_text(f"1 of {len(clips) + 1} clips have no score")
    assert "--" not in visitor.main.inner_text()
    visitor.main.get_by_text("Higher means spoof", exact=True).click()
    expect(visitor.main).not_to_contain_text("look inverted")
    expect(visitor.settle().main.locator(".sm-clip").first).to_be_visible()
    female = clips[clips.gender == "female"]
    expect(visitor.press("Female", visitor.sidebar).main).to_contain_text(
        f"eval, female, from {len(female)} scored clips"
    )
    rate = float(visitor.main.get_by_test_id("stMetricValue").first.inner_text()[:-1])
    expect(visitor.press("Colour the map by it").chart()).to_contain_text("other system's score")
    expect(visitor.main).to_contain_text("theirs.txt: equal error rate")
    assert float(visitor.headline()[:-1]) == pytest.approx(rate, abs=0.06)


def test_compare_gives_a_paired_interval_and_the_papers_figures(visit):
    visitor = visit("compare?corpus=demo:voices")
    expect(visitor.main.get_by_role("status").first).to_contain_text("lower (paired 95% interval")
    assert visitor.points("compare-0") != visitor.points("compare-1")
    visitor.press("Pin the left one here")
    assert visitor.points("compare-0") == visitor.points("compare-1")
    visitor.press("Figure 3")
    clips = open_corpus().clips
    assert set(visitor.points("compare-0")) == set(clips.query("gender == 'female' and split == 'dev'").index)
    for name in ("Figure 2", "Figure 3", "Figure 4"):
        assert framing(visitor.press(name).chart("compare-0"))[0] >= 0.99


def test_a_suggested_selection_can_be_adopted(visit):
    visitor = visit("suggest?bank=gammatone:10:1:chi").press("Search")
    expect(visitor.chart("worth-gammatone")).to_contain_text("hellinger")
    promised = visitor.headline()
    visitor.press("Use this selection")
    assert "gammatone%3A10%3A1%3Achi&" not in visitor.page.url + "&"
    expect(visitor.chart("worth-gammatone")).to_be_visible()
    assert visitor.go("Explore").press("Dev", visitor.sidebar).headline() == promised


def test_the_method_page_shows_each_step(visit):
    visitor = visit("method")
    expect(visitor.chart("filters")).to_contain_text("Gain")
    expect(visitor.chart("pmfs")).to_contain_text("griffin-lim")
    expect(visitor.choose("Bank", "Residual").main.locator("audio")).to_have_count(2)
    expect(visitor.page.get_by_role("combobox", name="Channel")).to_have_value("1-2.5 kHz")
    visitor.main.get_by_role("tab", name="Measures").click()
    expect(visitor.main).to_contain_text("Voiced frames")
    expect(visitor.choose("Preset", "lfcc-gmm").main).to_contain_text("The coefficient's mean")
    expect(visitor.choose("Preset", "robust").choose("Bank", "Decoder clock (in use)").main).to_contain_text("Flutter")
    expect(visitor.choose("Preset", "paper-full").main).to_contain_text("exactly twice the intersection")
    visitor.main.get_by_role("tab", name="Diffusion map").click()
    expect(visitor.chart("spectrum")).to_contain_text("(in use)")
    expect(visitor.chart("closeness")).to_contain_text("bona fide")


def test_a_downloaded_detector_loads_again(visit):
    visitor = visit("detector?bank=residual&set=classifier=svm")
    with visitor.page.expect_download() as download:
        visitor.main.get_by_role("button", name="Download the detector").click()
    saved = download.value.path().read_bytes()
    assert load(saved).settings.classifier == "svm"
    visitor.page.get_by_role("link", name="Explore").click()
    visitor.chart().wait_for()

    other = visit("detector")
    other.upload(("cut.spoofmap", saved[:-99]))
    expect(other.main.get_by_role("alert")).to_contain_text("cut.spoofmap is not a spoofmap detector")
    other.upload(("mine.spoofmap", saved))
    expect(other.sidebar).to_contain_text("loaded detector")
    other.page.get_by_role("link", name="Explore").click()
    other.chart().wait_for()
    assert (other.headline(), other.points()) == (visitor.headline(), visitor.points())


def test_every_latex_export_compiles(visit, compile_latex):
    visitor = visit("?gender=pooled").press("Share")
    exports = [visitor.download("Table")]
    for path, count in (("compare", 1), ("audit", 1), ("results", 1), ("results?tab=The+paper%27s+tables", 2)):
        buttons = visitor.open(path).page.get_by_role("button", name="LaTeX")
        expect(buttons).to_have_count(count)
        for button in buttons.all():
            with visitor.page.expect_download() as download:
                button.click()
            exports.append(download.value.path().read_bytes())
    compile_latex(b"\n\n".join(exports))


@pytest.mark.parametrize("size", [(1024, 768), (1920, 1080)])
def test_a_projector_shows_the_whole_map_and_every_figure_of_its_table(visit, size):
    visitor = visit(size=size)
    visitor.page.wait_for_timeout(500)
    assert framing(visitor.settle().chart())[0] == 1
    for box in (visitor.main, visitor.main.locator(".sm-table")):
        assert box.evaluate("(box) => box.scrollWidth <= box.clientWidth")


def test_results_count_the_unfamiliar_clips_by_reason(visit):
    visitor = visit("results?tab=Unfamiliar+clips")
    total = int(re.search(r"Unfamiliar: (\d+) of 220", visitor.main.inner_text())[1])
    assert 0 < total == sum(map(int, visitor.main.locator(".sm-table td.number").all_inner_texts()))
