"""The example packages are really installed, and the docs' Python really runs."""

import re
import shutil
import textwrap

import numpy as np
import pytest
from helpers import EXAMPLE, ROOT, BundledSeeds, difference, grey, python, records, script
from PIL import Image

import scube


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    packages = [each.parent for each in (ROOT / "examples").glob("*/pyproject.toml")]
    done = python(
        "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", folder, *packages
    )
    assert done.returncode == 0, done.stderr
    return folder


def run(site, *arguments):
    done = python("-m", "scube", *arguments, "--json", path=site)
    assert done.returncode == 0, done.stderr
    return records(done.stdout)


def test_an_installed_pack_competes_only_when_asked(site, pipeline):
    assert {each["seed"] for each in run(site, "rank", EXAMPLE, "--seeds", "acme")} == {
        "acme-sunset",
        "acme-punch",
    }
    assert [each["seed"] for each in run(site, "rank", EXAMPLE)] == [
        each.seed for each in pipeline.rank(EXAMPLE)
    ]


def test_enhance_optimises_an_installed_scorer(site, tmp_path):
    options = ["--scorer", "colourfulness", "--seeds", "vivid,noir", "-o", tmp_path / "out.png"]
    assert run(site, "enhance", EXAMPLE, *options)[0]["seed"] == "vivid"
    assert (
        run(site, "enhance", EXAMPLE, *options, "--goal", "lower", "--overwrite")[0]["seed"]
        == "noir"
    )


def test_the_tutorials_stylizer_makes_a_seed_that_runs_from_a_bundle(site, tmp_path):
    source = (site / "scube_soft_background.py").read_text(encoding="utf-8")
    assert source in (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    assert len(source.splitlines()) < 60

    picture = grey(200, 300, 400)
    picture[::2] = 160
    disc = np.hypot(*(np.indices((300, 400)) - [[[150]], [[200]]]))
    picture[disc < 60] //= np.uint8([1, 4, 4])
    Image.fromarray(picture).save(photo := tmp_path / "photo.png")
    Image.new("RGB", (9, 9), "red").save(brand := tmp_path / "brand.png")
    pack, bundle, output = (tmp_path / name for name in ("pack", "bundle", "out.png"))
    run(site, "seeds", "add", brand, "--stylizer", "soft-background", "--pack", pack)
    run(site, "stylize", photo, "--seeds", pack, "--seed", "brand", "-o", output)
    result = np.asarray(Image.open(output))
    assert difference(result, picture)[disc < 40].mean() < 8
    assert difference(result[:40], [180, 90, 90]).mean() < 3

    done = python(
        "-m", "scube", "export", "bundle", "--no-fixtures", "--seeds", pack, "-o", bundle, path=site
    )
    assert done.returncode == 0, done.stderr
    bundled = scube.Pipeline(stylizer=BundledSeeds(bundle), seeds=pack)
    assert np.array_equal(bundled.stylize(photo, "brand"), result)


def test_the_resmem_wrapper_on_a_stand_in(site, tmp_path):
    """ResMem itself is half a gigabyte, and for non-commercial use only."""
    stand_in = """
        import numpy, torch
        def transformer(image): return torch.tensor(numpy.array(image.resize((8, 8)))) / 255
        class ResMem(torch.nn.Module):
            def __init__(self, pretrained): super().__init__()
            def forward(self, batch): return batch.new_full((len(batch), 1), 0.25)
    """
    (site / "resmem.py").write_text(textwrap.dedent(stand_in))
    assert run(site, "score", EXAMPLE, "--scorer", "resmem")[0]["score"] == 0.25
    assert "NON-COMMERCIAL" in (site / "scube_resmem.py").read_text()


PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if "```python" in page.read_text()
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_python_runs(page, tmp_path):
    (tmp_path / "photos").mkdir()
    for name in ("photo.jpg", "painting.jpg", "photos/one.jpg"):
        shutil.copy(EXAMPLE, tmp_path / name)
    blocks = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    assert script("\n".join([*blocks, "print('done')"]), cwd=tmp_path).endswith("done")
