"""The docs' commands and links lead somewhere. test_examples.py runs their Python."""

import re
import shlex

import pytest
from helpers import ROOT
from typer.main import get_command

from scube.cli import app

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("*/README.md"), *ROOT.glob("docs/*.md")]
PAGES = sorted(page for page in PAGES if not page.parent.name.startswith("."))

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@every_page
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        file, _, anchor = link.partition("#")
        target = page.parent / (file or page.name)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


@every_page
def test_commands_have_real_options_and_the_required_ones(page):
    text = page.read_text(encoding="utf-8").replace("\\\n", "")
    scripts = "\n".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    faults = []
    for line in re.findall(r"(?:^|&& )scube ([^&\n]*)", scripts, re.MULTILINE):
        command, words = get_command(app), shlex.split(line, comments=True)
        while words and getattr(command, "commands", None) and not words[0].startswith("-"):
            command = command.commands[words.pop(0)]
        options = [each for each in command.params if each.param_type_name == "option"]
        known = {name for each in options for name in each.opts + each.secondary_opts}
        faults += [(line, word) for word in words if word.startswith("--") and word not in known]
        if not any(word.startswith("$") and "/" not in word for word in words):
            needed = [each.opts for each in options if each.required]
            faults += [(line, names) for names in needed if not set(names) & set(words)]
    assert faults == []
