"""The siglip scorer's download, against a stand-in for the hub and a tiny stand-in model."""

import huggingface_hub
import numpy as np
import pytest
from helpers import EXAMPLE, grey
from safetensors.numpy import save_file

import scube
from scube_export.onnx_files import parse_graph, save_model
from scube_plugins import siglip

TINY = """
tiny (uint8[N,H,W,3] images, float[?] "vision_model.gain") => (float[N] scores)
<int64[3] picture = {1, 2, 3}>
{
    levels = Cast<to=1>(images)
    means = ReduceMean<keepdims=0>(levels, picture)
    scores = Mul(means, "vision_model.gain")
}
"""


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """The repositories that the hub was asked for."""
    asked = []

    def download(repository, name, revision):
        asked.append(repository)
        return tmp_path / name

    save_file({"vision_model.gain": np.float32([1 / 256])}, tmp_path / "model.safetensors")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(huggingface_hub, "cached_assets_path", lambda _: tmp_path)
    return asked


def test_nothing_is_downloaded_until_it_scores(downloads, cli):
    cli("plugins")
    scube.enhance(EXAMPLE, seeds="vivid")
    assert scube.Pipeline(scorer="siglip").identity
    assert downloads == []


def test_it_downloads_once_says_the_size_and_exports(downloads, cli, tmp_path, monkeypatch, caplog):
    save_model(parse_graph(TINY), tmp_path / "tiny.onnx", {"kind": "scorer"})
    monkeypatch.setattr(siglip, "_WITHOUT_WEIGHTS", tmp_path / "tiny.onnx")
    monkeypatch.setattr("scube.cli.models.scorer._onnx_scorer", lambda _: siglip.SiglipScorer())
    assessed = scube.Pipeline(scorer=siglip.SiglipScorer()).assess(grey(64))
    assert (assessed.score, assessed.familiar) == (0.25, False)
    assert "1.5 GB" in caplog.text
    cli("export", "scorer", "siglip", "-o", "whole.onnx")
    assert scube.score(grey(128), scorer="whole.onnx") == 0.5
    assert downloads == [siglip.REPOSITORY]


def test_a_failed_download_names_a_remedy(downloads, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    with pytest.raises(scube.ScubeError, match="check the connection"):
        siglip.SiglipScorer().score([grey(64)])
