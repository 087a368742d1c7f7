from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scube
from scube_training.datasets import read_rated
from scube_training.paintings import read_paintings


def make(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def with_table(folder, text):
    return make(folder, {"images/a.jpg": "", "images/b.jpg": "", "ratings.csv": text})


@pytest.mark.parametrize(
    "text",
    [
        "file,score\na.jpg,0.25\nb.jpg,0.5",
        "\ufeffFile;Score\r\na.jpg;0,25\r\nb.jpg;0,5\r\n",
        "My ratings, 2026\n\n SCORE , File Name \n25%,A.JPG\n,\n\n50 %, images\\b.jpg\n",
        'sep=,\nfile,score,\n"a.jpg","0,25",\nfile,score,\nb.jpg,5e-1,\n',
        "image\trating\na.jpg\t.25\nb.jpg\t.5\n",
    ],
)
def test_a_spreadsheets_csv_reads_like_a_clean_one(tmp_path, text):
    rated = read_rated(with_table(tmp_path, text))
    assert [path.name for path in rated.paths] == ["a.jpg", "b.jpg"]
    assert rated.scores.tolist() == [0.25, 0.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,score\na.jpg,0,25", "line 2: more cells"),
        ("file,score\na.jpg,0.2\n\nb.jpg,good", "line 4: score 'good' is not a number"),
        ("file,score\na.jpg,0.2\nb.jpg,nan", "line 3"),
        ("file,score\na.jpg,0.2\nc.jpg,0.5", "line 3: 'c.jpg' is not in"),
        ("a.jpg,0.2", "no header row"),
        ("file,rating,stars\na.jpg,1,2", "several columns"),
        (b"file,score\n\xe9.jpg,1", "line 2: not UTF-8"),
    ],
)
def test_a_bad_csv_names_the_cause_and_the_line(tmp_path, text, message):
    with pytest.raises(scube.InputError, match=message):
        read_rated(with_table(tmp_path, text))


def test_stars_are_stretched_to_the_unit_range(tmp_path):
    table = "file,stars\na.jpg,1\nb.jpg,5\na.jpg,2"
    rated = read_rated(with_table(tmp_path, table))
    scores = {path.name: score for path, score in zip(rated.paths, rated.scores, strict=True)}
    assert scores == {"a.jpg": (0 + 0.25) / 2, "b.jpg": 1}


@given(
    st.lists(
        st.sampled_from(["a.jpg", "0.5", "1e999", ",", ";", "\n", '"', "\0", "-", "/", "%"]),
        max_size=12,
    )
)
def test_any_table_reads_or_raises_our_error(tmp_path_factory, pieces):
    folder = with_table(tmp_path_factory.mktemp("table"), "file,score\nb.jpg,0\n" + "".join(pieces))
    with suppress(scube.InputError):
        assert all(0 <= score <= 1 for score in read_rated(folder).scores)


def test_lamems_layout_keeps_its_own_splits(tmp_path):
    files = {f"images/0000000{number}.jpg": "" for number in range(3)}
    for number, split in enumerate(["train", "val", "test"]):
        files[f"splits/{split}_1.txt"] = f"0000000{number}.jpg 0.{number}5\n"
    rated = read_rated(make(tmp_path, files))
    assert rated.splits == ["train", "validation", "test"]
    assert rated.scores == pytest.approx([0.05, 0.15, 0.25])


def test_memcats_layout(tmp_path):
    table = (
        '"",image_file,category,subcategory,'
        "H,memorability_w_fa_correction\n"
        "1,a.jpg,food,hot dog,0.9,0.75\n2,a.jpg,animal,bear,0.7,0.5\n"
    )
    files = {
        "memcat_image_data.csv": table,
        "MemCat/food/hot dog/a.jpg": "",
        "MemCat/animal/bear/a.jpg": "",
    }
    rated = read_rated(make(tmp_path, files))
    assert [path.parent.name for path in rated.paths] == ["hot dog", "bear"]
    assert rated.scores.tolist() == [0.75, 0.5]


def test_paintings_get_readable_distinct_names(tmp_path):
    table = "file,artist,title\n" + "".join(
        f"{n}.jpg,Vincent van Gogh,Café Terrace\n" for n in "12"
    )
    paintings = read_paintings(
        make(tmp_path, {"1.jpg": "", "2.jpg": "", "My Logo.png": "", "paintings.csv": table})
    )
    assert [each.name for each in paintings] == [
        "van-gogh-cafe-terrace",
        "van-gogh-cafe-terrace-2",
        "my-logo",
    ]
