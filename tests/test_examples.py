"""The example packages are really installed, and the docs' Python really runs."""

import re
import shutil
import textwrap

import pytest
from helpers import EXAMPLE, ROOT, python, records, script


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    packages = [
        ROOT / "examples" / name for name in ("seed_pack", "simple_scorer", "resmem_scorer")
    ]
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
