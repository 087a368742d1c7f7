import numpy as np
import pytest
from helpers import STARRY, Brightness, difference, encoded, grey, simple_pipeline
from PIL import Image

import scube


@pytest.mark.parametrize("size", [(60, 80), (900, 1200)])
def test_a_mask_is_exact_with_no_halo(pipeline, photo, size):
    picture = np.array(photo.resize(size[::-1]))
    mask = np.zeros(size, bool)
    mask[10:41, 13:50] = True
    result = np.asarray(pipeline.stylize(picture, STARRY, protect=mask))
    assert np.array_equal(result[mask], picture[mask])
    assert np.array_equal(result[~mask], np.asarray(pipeline.stylize(picture, STARRY))[~mask])


def test_candidates_are_scored_with_the_mask_on():
    mask = Image.new("L", (60, 40))
    mask.paste(255, (0, 0, 30, 40))
    result = simple_pipeline().enhance(grey(155), protect=mask, min_fidelity=0)
    assert result.score_after == pytest.approx((155 + 255) / 2 / 255)
    assert result.alternatives[0].score_after == pytest.approx(
        (155 + 155 * 0.2) / 2 / 255, abs=0.01
    )


def test_the_subject_is_what_the_saliency_model_sees():
    class LooksLeft:
        def saliency(self, image):
            return np.array([[1, 1, 0, 0, 0, 0]], np.float32)

    chooser = simple_pipeline(saliency=LooksLeft())
    result = np.asarray(chooser.stylize(grey(55, 120, 240), "white", protect="subject"))
    assert result[:, :40].max() <= 80
    assert result[:, 150:].min() == 255


def test_each_page_has_its_own_subject():
    class LooksAtLight:
        def saliency(self, image):
            return image[..., 0] / 200

    page = grey(0, 120, 240)
    page[:, :120] = 200
    pages = [Image.fromarray(each) for each in (page, page[:, ::-1])]
    file = encoded(pages[0], "TIFF", save_all=True, append_images=pages[1:])
    result = simple_pipeline(saliency=LooksAtLight()).apply(file, "white", protect="subject")
    ends = [frame.pixels[0, [0, -1], 0].tolist() for frame in result.photo.frames]
    assert np.allclose(ends, [[206, 255], [255, 206]], atol=2)


@pytest.mark.parametrize("protect", [["faces", "text", (0, 0, 5, 9)], ["Faces, TEXT", "0,0,5,9"]])
def test_faces_text_and_boxes_are_kept_together(protect):
    class Finds:
        def detect(self, image):
            return {"faces": np.eye(1, 6, 2) * 0.7, "text": np.eye(1, 6, 5) * 0.7}

    chooser = simple_pipeline(detector=Finds())
    row = np.asarray(chooser.stylize(grey(55), "white", protect=protect))[0, :, 0]
    assert row[[4, 5, 25, 40, 55]].tolist() == [55, 255, 55, 255, 55]


def test_the_learned_model_protects_an_object_on_a_plain_ground(pipeline):
    picture = grey(200, 300, 400)
    disc = np.hypot(*(np.indices((300, 400)) - [[[150]], [[200]]])) < 60
    picture[disc] = (200, 40, 30)
    change = difference(simple_pipeline().stylize(picture, "black", protect="subject"), picture)
    assert change[disc].mean() < 25
    assert change[~disc].mean() > 180


@pytest.mark.parametrize(
    ("mask", "message"),
    [
        (np.zeros((5, 6), np.uint8), "mask is 6×5 but the photo is 60×40"),
        (np.full((40, 60), np.nan), "bool, uint8 or from 0 to 1"),
        (Image.new("RGB", (60, 40), "red"), "colour picture"),
        ("subjekt", "nearest: subject"),
        (["text", "face"], "nearest: faces"),
        ((30, 5, 10, 20), "a box is left, top, right, bottom"),
        ("1,2,3", "a box is left, top, right, bottom"),
        ((0.1, 0.1, 0.5, 0.5), "in pixels"),
        ((60, 0, 90, 9), "lies outside: the photo is 60×40"),
    ],
)
def test_a_bad_mask_is_refused(pipeline, mask, message):
    with pytest.raises(scube.InputError, match=message):
        pipeline.enhance(grey(9), protect=mask)


def test_explain_finds_what_moves_any_score():
    picture = grey(128, 140, 140)
    picture[:40, :40], picture[100:, 100:] = 255, 0
    explanation = scube.Pipeline(scorer=Brightness()).explain(picture)
    assert explanation.influence[20, 20] > 0.005
    assert explanation.influence[120, 120] < -0.005
    assert abs(explanation.influence[20, 120]) < 0.001
    assert explanation.image.width > 3 * 140
