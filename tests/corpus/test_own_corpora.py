"""Labels and splits are the user's, or there is a message."""

import unicodedata
from pathlib import Path

import pytest
from helpers import rows, run, tree

from spoofmap.core.corpus import open_corpus, open_speech
from spoofmap.core.errors import SpoofmapError


def all_there(corpus):
    return all(Path(file).exists() for file in corpus.clips.file)


@pytest.mark.parametrize(
    ("expected", "opened"),
    [
        ({"fake/NaturalSpeech2/1.wav": "spoof NaturalSpeech2 unknown", "real/Ai/2.wav": "bonafide bonafide Ai"}, ""),
        (
            {
                "fake/ai/1.wav": "spoof ai unknown",
                "fake/human/2.wav": "spoof human unknown",
                "real/3.wav": "bonafide bonafide unknown",
            },
            "",
        ),
        ({"deepfakes/fake/1.wav": "spoof spoof unknown", "deepfakes/real/2.wav": "bonafide bonafide unknown"}, ""),
        ({"a/fake/Natural/1.wav": "spoof Natural unknown", "b/real/Ai/2.wav": "bonafide bonafide Ai"}, ""),
        ({"generated/natural/1.wav": "spoof natural unknown", "human/Ai/2.wav": "bonafide bonafide Ai"}, ""),
        ({"fake/NaturalSpeech2/1.wav": "spoof NaturalSpeech2 unknown", "fake/x/2.wav": "spoof x unknown"}, ""),
        (
            {"fake/Natural/1.wav": "spoof Natural unknown", "fake/ai/2.wav": "spoof ai unknown", "real/3.wav": ""},
            "fake",
        ),
    ],
)
def test_the_real_and_fake_folders_decide(tmp_path, expected, opened):
    corpus = open_corpus(tree(tmp_path, *expected) / opened)
    assert rows(corpus, "label attack speaker") == list(filter(None, expected.values()))


def test_folders_that_contradict_each_other_equally_are_refused(tmp_path):
    tree(tmp_path, "fake/real/1.wav", "fake/fake/2.wav", "real/3.wav")
    with pytest.raises(SpoofmapError, match="named both as real and as spoofed"):
        open_corpus(tmp_path)


@pytest.mark.parametrize(
    ("audio", "texts", "message"),
    [
        (["generated_audio/ljspeech_melgan/1.wav", "generated_audio/ljspeech_hifiGAN/1.wav"], {}, "no bona fide"),
        (["generated_audio/a/1.wav", "generated_audio/b/1.wav"], {}, "generated_audio is named like synthetic"),
        (["ann/1.wav", "hifigan/1.wav"], {}, "hifigan is named like synthetic"),
        (["fake/a/1.wav"], {}, "no bona fide"),
        (["bonafide/1.wav", "A01/1.wav"], {}, "Only some of it"),
        (["0/1.wav", "1/2.wav"], {}, "look like classes"),
        (["a.wav", "b.wav"], {"list.csv": "path,is_fake\na.wav,0\nb.wav,1\n"}, "column is_fake"),
        (["a.wav", "b.wav"], {"manifest.csv": "path,kind\na.wav,real\nb.wav,fake\n"}, "column kind"),
        (["x/a.wav", "x/b.wav"], {"keys/p.txt": "a - bonafide\nb A1 spoof\n"}, "p.txt seems to hold labels"),
    ],
)
def test_what_may_be_spoofs_is_not_taken_for_real_speech(tmp_path, audio, texts, message):
    with pytest.raises(SpoofmapError, match=message):
        open_speech(tree(tmp_path, *audio, texts=texts))


def test_people_whose_names_look_like_labels_are_speakers(tmp_path):
    tree(tmp_path, "Ai/1.wav", "Morgan/2.wav", "Watts/3.wav", texts={"Ai/1.txt": "It is a real fake.\n"})
    assert rows(open_speech(tmp_path), "speaker") == ["Ai", "Morgan", "Watts"]


@pytest.mark.parametrize("name", ["manifest.csv", "metadata.csv", "info.csv"])
@pytest.mark.parametrize("folders", [("real/", "fake/x/"), ("", "")])
def test_a_table_without_labels_describes_the_clips_in_real_and_fake(tmp_path, name, folders):
    table = f"path,speaker,gender,split\n{folders[0]}1.wav,ann,F,dev\n{folders[1]}2.wav,bob,M,test\n"
    corpus = open_corpus(tree(tmp_path, "real/1.wav", "fake/x/2.wav", "real/3.wav", texts={name: table}))
    assert rows(corpus, "path label attack speaker gender split") == [
        "real/1.wav bonafide bonafide ann female dev",
        "fake/x/2.wav spoof x bob male eval",
    ]
    assert any("no split were left out: 1" in note for note in corpus.notes)


def test_a_table_of_some_clips_hides_none_of_the_others(tmp_path):
    tree(tmp_path, "real/1.wav", "fake/2.wav", texts={"real/metadata.csv": "file_name,text,speaker\n1.wav,Hi,ann\n"})
    assert rows(open_corpus(tmp_path), "id label speaker text") == ["1 bonafide ann Hi", "2 spoof unknown "]


def test_a_systems_answers_do_not_replace_the_folders_labels(tmp_path):
    tree(tmp_path, "real/1.wav", "fake/2.wav", texts={"answers.csv": "path,label\nreal/1.wav,fake\nfake/2.wav,fake\n"})
    assert rows(open_corpus(tmp_path), "id label") == ["2 spoof", "1 bonafide"]
    assert any("contradicts their real or fake folder: 1" in n for n in open_corpus(tmp_path / "answers.csv").notes)


@pytest.mark.parametrize(
    "table",
    [
        "path,label\ntrain/1.wav,real\ntest/2.wav,fake\n",
        "path,label\n/home/test/x/train/1.wav,real\n/home/test/x/test/2.wav,fake\n",
        "path,label,fold\n1.wav,real,training\n2.wav,fake,test\n",
    ],
)
def test_splits_in_a_tables_paths_or_under_another_name_are_kept(tmp_path, table):
    corpus = open_corpus(tree(tmp_path, texts={"metadata.csv": table}))
    assert (rows(corpus, "split"), corpus.made_splits) == (["train", "eval"], False)


@pytest.mark.parametrize(
    ("again", "message"),
    [("a.wav,fake,train", "as both bonafide and spoof"), ("./x/../a.wav,real,eval", "in both train and eval")],
)
def test_a_file_in_two_classes_or_splits_is_refused_but_can_be_surveyed(tmp_path, again, message):
    tree(tmp_path, "x/a.wav", texts={"manifest.csv": f"path,label,split\na.wav,real,train\nb.wav,fake,eval\n{again}\n"})
    for opener in (open_corpus, open_speech):
        with pytest.raises(SpoofmapError, match=rf"lists a\.wav {message}"):
            opener(tmp_path)
    assert message in run("corpus", tmp_path).stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(3))
def test_a_long_manifest_opens_wherever_its_characters_fall(tmp_path, encoding, shift):
    lines = [f"{k}.wav,real,{'с😀' * 500}" for k in range(40)]
    (tmp_path / "list.csv").write_text("\n".join([f"path,label,text{' ' * shift}", *lines]), encoding=encoding)
    assert len(open_corpus(tmp_path).clips) == len(open_corpus(tmp_path / "list.csv").clips) == 40


@pytest.mark.parametrize("forms", [("NFC", "NFC", "NFD"), ("NFD", "NFC", "NFD"), ("NFC", "NFD", "NFC")])
def test_each_name_in_a_path_may_spell_its_accents_either_way(tmp_path, forms):
    root, folder, file = map(unicodedata.normalize, forms, ["café", "josé", "é.wav"], strict=False)
    tree(tmp_path / root, f"{folder}/{file}", texts={"manifest.csv": "path,label\njosé/é.wav,real\n"})
    assert all_there(open_corpus(tmp_path / root))


@pytest.mark.parametrize(("table", "audio"), [("meta.csv", "wavs"), ("lists/a.csv", "audio"), ("lists/a.csv", ".")])
def test_audio_in_a_usual_place_is_found(tmp_path, table, audio):
    tree(tmp_path, f"{audio}/1.flac", f"{audio}/2.flac", texts={table: "id,label\n1,real\n2,fake\n"})
    corpus = open_corpus(tmp_path / table)
    assert (all_there(corpus), rows(corpus, "id")) == (True, ["1", "2"])


def test_a_list_says_where_the_audio_is(tmp_path):
    texts = {
        "keys/p.txt": "S1 LA_E_1 - - bonafide\nS1 LA_E_2 - A07 spoof\n",
        "l.csv": "source,audio\nkeys/p.txt,disk\n",
    }
    corpus = open_corpus(tree(tmp_path, "disk/a/LA_E_1.wav", "disk/b/LA_E_2.wav", texts=texts) / "l.csv")
    assert (corpus.layout, all_there(corpus), rows(corpus, "id")) == ("ASVspoof 2019 LA", True, ["LA_E_1", "LA_E_2"])


def test_several_corpora_open_as_one(tmp_path):
    table = "path,label,attack,speaker,split\n1.wav,real,,7,train\n2.wav,fake,A01,7,train\n"
    listed = "# Source: us\nsplit,corpus,source,label\n,,a,\ntest,second,b,\ndev,,people,real\ndev,,made,fake\n"
    texts = {"a/manifest.csv": table, "b/manifest.csv": table, "corpora.csv": listed}
    corpus = open_corpus(tree(tmp_path, "people/ann/3.wav", "people/bob/4.wav", "made/5.wav", texts=texts))
    assert rows(corpus, "corpus id path label attack speaker split") == [
        "a a/1 a/1.wav bonafide bonafide a/7 train",
        "a a/2 a/2.wav spoof a/A01 a/7 train",
        "second second/1 b/1.wav bonafide bonafide second/7 eval",
        "second second/2 b/2.wav spoof second/A01 second/7 eval",
        "people 3 people/ann/3.wav bonafide bonafide ann dev",
        "people 4 people/bob/4.wav bonafide bonafide bob dev",
        "made 5 made/5.wav spoof made unknown dev",
    ]


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        ("source\nin\nplain\n", "line 3: 'plain' has no labels"),
        ("source,lable\nin,real\n", "has the columns source, lable"),
        ("source,split\nin,holdout\n", "line 2: the split is 'holdout'"),
        ("source\n.\n", "line 2: .* is a list of corpora itself"),
        ("source\nin\n../private\n", "line 3: .* is outside the folders"),
        ("source,audio\nin,../private\n", "line 2: .* is outside the folders"),
        ("source,subset\nin,progress\n", "Only ASVspoof 2021"),
    ],
)
def test_a_faulty_list_is_refused_by_its_line(tmp_path, listed, message):
    root = tree(tmp_path / "open", "in/real/1.wav", "in/fake/2.wav", "plain/3.wav", texts={"corpora.csv": listed})
    tree(tmp_path, "private/real/1.wav", "private/fake/2.wav")
    with pytest.raises(SpoofmapError, match=message):
        open_corpus(root, roots=[root])
