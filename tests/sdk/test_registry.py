import re
import textwrap
from typing import Protocol

import numpy as np
import pytest
from helpers import EXAMPLE, ROOT, Brightness, grey, python, records, script, simple_pipeline, white

import scube
from scube import interfaces, testing
from scube.plugins.capabilities import member_of
from scube.plugins.plugin import KINDS

SCORER = """
    import scube
    class Half:
        def score(self, images):
            return [0.5] * len(images)
    @scube.hookimpl
    def {hook}(register):
        register({name!r}, Half)
"""


def install(site, package, source):
    (site / f"{package}.py").write_text(textwrap.dedent(source))
    (info := site / f"{package}-1.dist-info").mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[scube]\n{package} = {package}\n")


def test_faulty_plugins_break_nothing_else(tmp_path, pipeline):
    install(tmp_path, "crashes", "raise SystemExit('no licence')")
    install(tmp_path, "misspelt", SCORER.format(hook="register_scorer", name="x"))
    for package, name in [
        ("good", "half"),
        ("usurper", "memorability"),
        ("one", "twin"),
        ("two", "twin"),
    ]:
        install(tmp_path, package, SCORER.format(hook="register_scorers", name=name))

    def run(*arguments):
        return python("-m", "scube", *arguments, "--json", path=tmp_path)

    faults = {
        each["name"]: each["error"] for each in records(run("plugins").stdout) if "error" in each
    }
    assert "no licence" in faults["crashes"]
    assert "nearest: register_scorers" in faults["misspelt"]
    assert "both scube_plugins and usurper" in faults["usurper"]
    assert records(run("score", EXAMPLE, "--scorer", "half").stdout)[0]["score"] == 0.5
    assert records(run("score", EXAMPLE).stdout)[0]["score"] == pytest.approx(
        pipeline.score(EXAMPLE)
    )
    assert "both one and two" in run("score", EXAMPLE, "--scorer", "twin").stderr
    assert run("doctor").returncode == 1


def test_built_ins_need_no_entry_points():
    printed = script(f"""
        import importlib.metadata, scube
        importlib.metadata.entry_points = lambda **_: []
        score = scube.Pipeline().score({str(EXAMPLE)!r})
        print(len(scube.default_registry().seeds()) > 100, 0 < score < 1)
    """)
    assert printed == "True True"


def test_objects_register_without_entry_points():
    class Plugin:
        @scube.hookimpl
        def register_scorers(self, register):
            register("brightness", Brightness)

    registry = scube.Registry(entry_points=False)
    registry.register(Plugin())
    assert scube.Pipeline(scorer="brightness", registry=registry).score(grey(51)) == pytest.approx(
        0.2
    )
    with pytest.raises(scube.PluginError, match="both Plugin and the app"):
        registry.add("scorer", "brightness", Brightness)


def test_only_an_optional_hook_may_be_unknown():
    class Later:
        @scube.hookimpl(optionalhook=True)
        def register_later_kind(self, register):
            raise AssertionError("this release doesn't know the hook")

    scube.Registry(entry_points=False).register(Later())
    with pytest.raises(scube.PluginError, match="registers nothing"):
        scube.Registry(entry_points=False).register(Brightness())


class Returns:
    def __init__(self, value):
        self.detect = lambda _: value
        self.score = self.stylize = self.predict = self.saliency = lambda *_: value


@pytest.mark.parametrize(
    ("kind", "value", "message"),
    [
        ("scorer", [np.nan], "NaN"),
        ("scorer", [0.1, 0.2], r"shape \(2,\); expected \(1,\)"),
        ("scorer", [7], "from 0 to 1"),
        ("scorer", "high", "expected numbers"),
        ("stylizer", np.zeros((2, 2, 3), np.uint8), r"expected uint8 \(40, 60, 3\)"),
        ("stylizer", np.zeros((40, 60, 3)), "float64"),
        ("selector", {"white": np.inf}, "NaN or infinity"),
        ("saliency", np.zeros(5), "height × width"),
        ("detector", {"face": np.zeros((2, 2))}, "nearest: faces"),
    ],
)
def test_a_wrong_result_names_its_plugin(kind, value, message):
    with pytest.raises(scube.PluginError, match=f"{kind} 'Returns'.*{message}"):
        simple_pipeline(seeds=[white], **{kind: Returns(value)}).enhance(
            grey(9), protect="subject,faces"
        )


def test_the_contract_checks_catch_faults():
    class Drifts:
        calls = 0

        def score(self, images):
            self.calls += 1
            return [1 / self.calls] * len(images)

    class Scribbles:
        def saliency(self, image):
            image[:] = 0

    with pytest.raises(scube.PluginError, match="repeatable"):
        testing.check_scorer(Drifts())
    with pytest.raises(scube.PluginError, match="read-only"):
        testing.check_saliency_model(Scribbles())


@pytest.mark.parametrize(
    "entry",
    [
        e
        for e in scube.Registry(entry_points=False).entries()
        if e.kind in ("scorer", "selector", "saliency", "detector") and e.name != "siglip"
    ],
    ids=lambda entry: entry.name,
)
def test_built_ins_keep_their_contracts(entry):
    getattr(testing, f"check_{entry.kind}", testing.check_saliency_model)(entry.value())


def test_the_docs_list_the_member_of_every_protocol():
    protocols = [
        each for each in vars(interfaces).values() if Protocol in getattr(each, "__bases__", ())
    ]
    page = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
    table = page[page.index("## Capabilities") : page.index("### Strengths")]
    optional = {member_of(each)[0] for each in protocols if each not in KINDS.values()}
    assert set(re.findall(r"^\| `(\w+)", table, re.MULTILINE)) == optional


def test_a_value_with_a_capabilitys_name_is_not_taken_for_it():
    class Plain:
        margin, assess, chance = 0.5, None, "slim"

        def score(self, images):
            return [0.25] * len(images)

    pipeline = scube.Pipeline(scorer=Plain())
    assert (pipeline.score(grey(9)), pipeline.margin(grey(9))) == (0.25, 0.001)
    assert pipeline.chance(0.6, 0.5) is None


def test_a_chance_out_of_range_names_its_scorer():
    class Sure:
        def score(self, images):
            return [0.25] * len(images)

        def chance(self, score, other):
            return 75

    with pytest.raises(scube.PluginError, match="'Sure' returned 75"):
        scube.Pipeline(scorer=Sure()).chance(0.6, 0.5)
