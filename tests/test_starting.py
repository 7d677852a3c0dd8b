"""It starts everywhere. `make newest` runs these with another Python, which SPOOFMAP_PYTHON names."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from dashboard import Visitor, free_port, listening, serving

import spoofmap
from spoofmap.core.corpus import open_corpus

ROOT = Path(__file__).parents[1]
PYTHON = os.environ.get("SPOOFMAP_PYTHON", sys.executable)


def run(*arguments, **environment):
    command = [PYTHON, "-m", "spoofmap.core.cli", *map(str, arguments)]
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture
def m4a(tmp_path, unavailable):
    """With a title that is not UTF-8."""
    if not shutil.which("ffmpeg"):
        unavailable("ffmpeg is not on the PATH")
    file = tmp_path / "note.m4a"
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", open_corpus().clips.file[0], "-metadata", "title=Jos?!", file], check=True
    )
    file.write_bytes(file.read_bytes().replace(b"Jos?!", b"Jos\xe9!"))
    return file


def test_streamlit_run_serves_the_demo_on_loopback_alone(browser, monkeypatch):
    monkeypatch.chdir(ROOT)
    port = free_port()
    words = [PYTHON, "-m", "streamlit", "run", "app.py", "--server.port", port, "--server.headless", "true"]
    with listening(words, port) as (address, process):
        visitor = Visitor(browser, address).open()
        assert len(visitor.points()) > 100
        assert visitor.foreign_requests == []
        assert {each.laddr.ip for each in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
        visitor.context.close()


def test_the_command_serves_both_demos_from_any_folder(browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with serving(command=(PYTHON, "-m", "spoofmap.core.cli")) as (address, _):
        visitor = Visitor(browser, address)
        for demo in ("demo:studio", "demo:voices"):
            assert len(visitor.open(f"?corpus={demo}").points()) > 100
            assert 0 < float(visitor.headline()[:-1]) < 20
        visitor.context.close()


def test_the_version_is_the_changelogs_latest():
    assert run("--version").stdout == f"spoofmap {spoofmap.__version__}\n"
    assert (ROOT / "CHANGELOG.md").read_text().split("## ")[1].startswith(spoofmap.__version__)


def test_the_default_preset_trains_on_a_handful_of_clips_and_scores_an_m4a(make_corpus, m4a, tmp_path):
    corpus = make_corpus(tmp_path / "tiny", each=2, edit=lambda clips: clips[clips.split != "dev"].assign(gender=""))
    trained = run("train", corpus, "--out", tmp_path / "detector", "--json")
    assert "griffin-lim" in json.loads(trained.stdout)["seen"]
    assert "threshold was set on train" in trained.stderr
    assert json.loads(run("evaluate", corpus, "--model", tmp_path / "detector", "--json").stdout)["eer"]["train"] < 10
    assert json.loads(run("score", m4a, "--json").stdout)[0]["verdict"] == "bonafide"


def test_it_runs_where_nothing_can_be_written(make_corpus, tmp_path):
    install = tmp_path / "install" / "spoofmap"
    shutil.copytree(ROOT / "core", install / "core", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "__init__.py", install)
    # A file in each folder's place stops even root from writing there.
    for folder in [file.parent for file in install.rglob("__init__.py")]:
        (folder / "__pycache__").touch()
    nowhere = {
        "HOME": os.devnull,
        "XDG_CACHE_HOME": os.devnull,
        "SPOOFMAP_CACHE": "",
        "PYTHONPATH": str(install.parent),
    }
    result = run("evaluate", make_corpus(tmp_path / "tiny", each=1), "--bank", "waveform", "--json", **nowhere)
    assert json.loads(result.stdout)["left_out"] == 0
    assert result.stderr.count("Nothing is cached") == 1


def test_a_result_from_the_cache_does_not_wait_for_numba(make_corpus, tmp_path):
    arguments = "evaluate", make_corpus(tmp_path / "tiny", each=1), "--bank", "waveform", "--json"
    first, again = (run(*arguments, PYTHONPROFILEIMPORTTIME="1") for _ in range(2))
    assert first.stdout == again.stdout
    assert [" numba\n" in each.stderr for each in (first, again)] == [True, False]


def test_threads_that_each_need_a_heavy_library_for_the_first_time_all_get_it():
    script = """
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from spoofmap.core.learn import classifiers
rows, real = np.random.default_rng(0).normal(size=(40, 3)), np.arange(40) < 20
fits = classifiers.fit_logistic, classifiers.fit_svm, classifiers.fit_gaussian
print(len(list(ThreadPoolExecutor(3).map(lambda fit: fit(rows, real), fits))))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "3\n"
