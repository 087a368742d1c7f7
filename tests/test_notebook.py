import nbformat
from helpers import ROOT
from nbclient import execute


def test_the_notebook_runs_and_its_objects_display_themselves():
    folder = ROOT / "examples"
    cells = execute(nbformat.read(folder / "tour.ipynb", 4), cwd=str(folder), timeout=120).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    pages = [each.data["text/html"] for each in outputs if "text/html" in each.get("data", {})]
    assert len(pages) == 3
    assert all("<img" in page for page in pages)
    assert "The predicted score" in pages[-1]
