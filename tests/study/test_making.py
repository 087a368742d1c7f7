import json
import shutil

import numpy as np
import pytest
from helpers import simple_pipeline
from PIL import Image

import scube
from scube_study import Study, analyse, make, simulate
from scube_study.study import picture_file


@pytest.fixture
def photos(pairs, tmp_path):
    return shutil.copytree(pairs / "photos", tmp_path / "photos")


def test_pairs_become_bare_pictures_of_one_size(made):
    study = Study.open(made.folder)
    assert (study.sequences == made.sequences).all()
    assert study.photos[3].source == "photo03.jpg"
    assert study.photos[3].predicted[1] == pytest.approx(study.photos[3].predicted[0] / 2, abs=0.01)
    original, edit = (Image.open(study.folder / picture_file(each)) for each in (6, 7))
    assert np.mean(edit) == pytest.approx(np.mean(original) / 2, abs=2)
    for picture in (original, edit):
        assert picture.size == (512, 96)
        assert [marker for marker, _ in picture.applist] == ["APP0"]


def test_photos_left_alone_serve_only_as_edited_fillers(photos, tmp_path):
    for path in sorted(photos.iterdir())[:20]:
        Image.fromarray(np.asarray(Image.open(path)) // 4).save(path)
    pipeline = simple_pipeline(seeds=[lambda image: image // 2 + 70])
    study = make(photos, tmp_path / "study", pipeline=pipeline, min_gain=0.15, top=1)
    assert study.tested.tolist() == [True] * 20 + [False] * 40
    assert all(each.seed for each in study.photos)


def test_with_no_edits_it_collects_scores(photos, made):
    shutil.copytree(made.folder, photos / "earlier-study")
    shutil.copy(photos / "photo01.jpg", photos / "same.jpg")
    (photos / "broken.jpg").write_text("not a picture")
    study = make(photos, photos / "study", edits=False, pipeline=simple_pipeline())
    assert len(study.photos) == 60
    assert len(study.skipped) == 2
    assert "copy of" in study.skipped[str(photos / "same.jpg")]
    with pytest.raises(scube.InputError, match="no edits"):
        simulate(study.folder, effect=0.1)
    simulate(study.folder, players=20, random_seed=0)
    report = analyse(study.folder)
    assert (report.photos, report.as_record()["effect"]) == (54, None)


def test_a_small_folder_is_refused_with_the_number_needed(photos, tmp_path):
    (photos / "photo00.jpg").write_text("not a picture")
    with pytest.raises(
        scube.InputError, match=r"at least 60 photos.* has 59 .*photo00.*add 1 more"
    ):
        make(photos, tmp_path / "study", edits=False, pipeline=simple_pipeline())
    assert list(tmp_path.iterdir()) == [photos]


def test_identical_versions_are_no_test(photos, pairs, tmp_path):
    with pytest.raises(scube.InputError, match="versions are the same"):
        make(photos, tmp_path / "study", edits=pairs / "photos", pipeline=simple_pipeline())


def test_a_study_is_never_replaced(photos, study):
    with pytest.raises(scube.OutputError, match="never replaced"):
        make(photos, study.folder, pipeline=simple_pipeline())


@pytest.mark.parametrize(
    ("content", "message"), [(json.dumps({"version": 2}), "upgrade"), ("[1", "damaged")]
)
def test_a_newer_or_damaged_study_is_refused(tmp_path, content, message):
    (tmp_path / "study.json").write_text(content)
    with pytest.raises(scube.InputError, match=message):
        Study.open(tmp_path)
