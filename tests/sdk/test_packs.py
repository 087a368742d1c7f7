import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from helpers import (
    EXAMPLE,
    STARRY,
    grey,
    records,
    simple_pipeline,
    write_inverting_model,
    write_swapping_lut,
)
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import scube
from scube.seeds.packs import write_seeds
from scube.testing import check_stylizer

JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | st.text("a./\0\n", max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["model", "a"]), inner)
    ),
    max_leaves=4,
)


def test_a_painting_gives_its_palette(tmp_path, photo):
    red = np.zeros((64, 64, 3), np.uint8)
    red[..., 0] = np.linspace(60, 255, 64)
    Image.fromarray(red).save(tmp_path / "Brand Red.png")
    seed = scube.add_seed(tmp_path / "brand", tmp_path / "Brand Red.png")
    shutil.move(tmp_path / "brand", moved := tmp_path / "moved")
    painted = scube.Pipeline(seeds=moved).stylize(photo.convert("L"), "brand-red")
    result = np.asarray(painted).mean((0, 1))
    assert seed.tags == ("brand",)
    assert result[0] > result[1:].max() + 50


def test_every_built_in_stylizer_keeps_its_contract(tmp_path, pipeline):
    made = [write_swapping_lut(tmp_path / "swap.cube"), write_inverting_model(tmp_path / "m.onnx")]
    seeds = [pipeline.seed(STARRY), pipeline.seed("vivid"), *map(scube.make_seed, made)]
    for seed in [*seeds, simple_pipeline().seed("white")]:
        check_stylizer(pipeline.registry.plugin("stylizer", seed.stylizer).instance, seed)


def test_a_new_seed_competes_at_once(cli, pipeline):
    cli("seeds", "add", EXAMPLE, "--pack", "brand", "--name", "ours")
    ranked = records(cli("rank", EXAMPLE, "--seeds", "default", "--seeds", "brand", "--json"))
    assert {each["seed"] for each in ranked} == {"ours", *(seed.name for seed in pipeline.seeds)}
    (record,) = records(
        cli("enhance", EXAMPLE, "-o", "o.png", "--seeds", "brand", "--min-gain", -1, "--json")
    )
    assert record["seed"] == "ours"
    with pytest.raises(scube.InputError, match="already has"):
        scube.add_seed("brand", EXAMPLE, name="ours")


def write_index(folder, format=1, **seed):
    folder.mkdir(exist_ok=True)
    index = {"format": format, "name": "p", "seeds": [{"name": "s", "stylizer": "lut", **seed}]}
    (folder / "seeds.json").write_text(json.dumps(index))
    return folder


def test_a_pack_cannot_reach_outside_itself(tmp_path):
    np.save(outside := tmp_path / "outside.npy", np.zeros((2, 2, 2, 3)))
    (write_index(tmp_path / "pack") / "link.npy").symlink_to(outside)
    for name in ("../outside.npy", str(outside), "link.npy"):
        with pytest.raises(scube.InputError, match="outside the pack"):
            scube.load_pack(write_index(tmp_path / "pack", files={"table": name}))
    with pytest.raises(scube.InputError, match="has no 'table' file"):
        scube.Pipeline(
            seeds=write_index(tmp_path / "pack", parameters={"table": str(outside)})
        ).stylize(grey(1), "s")


def test_pickles_and_newer_formats_are_refused(tmp_path):
    np.save(tmp_path / "t.npy", np.array([{}], object), allow_pickle=True)
    with pytest.raises(scube.InputError, match=r"not a \.npy array"):
        scube.Pipeline(seeds=write_index(tmp_path, files={"table": "t.npy"})).stylize(grey(1), "s")
    with pytest.raises(scube.InputError, match="upgrade scube"):
        scube.load_pack(write_index(tmp_path, format=2))


@given(
    st.dictionaries(
        st.sampled_from(["format", "name", "stylizer", "files", "parameters", "tags", "credit"]),
        JSON,
        max_size=2,
    )
)
def test_any_index_loads_or_raises_our_error(tmp_path_factory, fields):
    folder = write_index(tmp_path_factory.mktemp("pack"), **fields)
    with suppress(scube.InputError):
        assert all(seed.fingerprint for seed in scube.load_pack(folder))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"parameters": {"tint": [0, {"red": np.nan}]}}, "tint is .*nan"),
        ({"parameters": {"tint": np.inf}}, "tint is inf"),
        ({"paramters": {"tint": 1}}, "`paramters` would be ignored; write `parameters`"),
    ],
)
def test_what_would_fail_in_silence_is_named(tmp_path, fields, message):
    with pytest.raises(scube.InputError, match=message):
        scube.load_pack(write_index(tmp_path, **fields))


def test_arrays_are_stored_and_code_is_refused(tmp_path):
    write_seeds(tmp_path / "a", [scube.Seed("s", "x", {"tint": np.ones(2)})], overwrite=False)
    assert scube.load_pack(tmp_path / "a")[0].array("tint").tolist() == [1, 1]
    with pytest.raises(scube.InputError, match="holds only finite numbers, text and files"):
        write_seeds(tmp_path / "b", [scube.Seed.from_function(abs)], overwrite=False)
    assert not (tmp_path / "b").exists()


def test_seeds_added_at_once_are_all_kept(tmp_path):
    lut, names = write_swapping_lut(tmp_path / "swap.cube"), list("abcdefgh")
    with ThreadPoolExecutor(len(names)) as threads:
        list(threads.map(lambda name: scube.add_seed(tmp_path / "pack", lut, name=name), names))
    assert sorted(seed.name for seed in scube.load_pack(tmp_path / "pack")) == names
