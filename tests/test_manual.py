"""The manual's commands, settings and links, against the code."""

import re
import shlex
from pathlib import Path
from typing import get_args

import pytest
import typer
from pydantic import BaseModel

from standwatch.app.cli import app
from standwatch.app.config import Config, load_config
from standwatch.app.dashboard.passwords import hashed
from standwatch.configs import yaml_text

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
MANUAL = "\n".join(PAGES.values())
COMMANDS = typer.main.get_command(app).commands
OTHER_PROGRAMS_KEYS = {"scrape_configs", "services"}
RECIPE_KEYS = {"network", "split"}


def blocks(language, text=MANUAL):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def prose(page):
    return re.sub(r"^```.*?^```", "", PAGES[page], flags=re.DOTALL | re.MULTILINE)


def shell_lines():
    lines = (line for block in blocks("sh") for line in block.replace("\\\n", "").splitlines())
    return [shlex.split(line.partition(" > ")[0], comments=True) for line in lines]


def options_of(command):
    return [{*each.opts, *each.secondary_opts} for each in command.params]


def keys_of(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield name
            yield from keys_of(field.annotation)
    for inner in get_args(annotation):
        yield from keys_of(inner)


def test_every_command_line_parses():
    lines = [words for words in shell_lines() if "standwatch" in words[:1] or "--rm" in words]
    assert len(lines) > 40
    for words in lines:
        name, *arguments = words[words.index("standwatch") + 1 :]
        COMMANDS[name].make_context(name, arguments)


def test_options_in_running_text_belong_to_their_command():
    spans = re.findall(rf"`(?:standwatch )?({'|'.join(COMMANDS)}) ([^`]*)`", MANUAL)
    assert len(spans) > 10
    for name, rest in spans:
        assert set(re.findall(r"--[\w-]+", rest)) <= set().union(*options_of(COMMANDS[name])), rest


def test_every_option_and_setting_is_named():
    words = set(re.findall(r"[\w-]+", MANUAL))
    options = [
        names
        for command in COMMANDS.values()
        for names in options_of(command)
        if any(name.startswith("--") for name in names)
    ]
    assert not [names for names in options if not names & words]
    assert not set(keys_of(Config)) - words


def test_every_configuration_loads(tmp_path):
    password = hashed("a password")
    for block in blocks("yaml"):
        if not yaml_text.parse(block).keys() & (OTHER_PROGRAMS_KEYS | RECIPE_KEYS):
            (tmp_path / "site.yaml").write_text(block.replace("scrypt-1:...", password))
            load_config(tmp_path / "site.yaml")


@pytest.mark.parametrize(
    ("page", "index", "profile"),
    [("configuration", 0, "indoor"), ("indoor", 0, "indoor"), ("site", 1, "site")],
)
def test_the_defaults_shown_are_the_defaults(tmp_path, page, index, profile):
    (tmp_path / "site.yaml").write_text(blocks("yaml", PAGES[f"docs/{page}.md"])[index])
    shown, examples = load_config(tmp_path / "site.yaml", profile), {"cameras", "recognisers"}
    defaults = load_config(None, profile)
    assert shown.model_dump(exclude=examples) == defaults.model_dump(exclude=examples)


def test_every_file_that_is_named_exists():
    named = re.findall(r"(?<![\w/.-])(?:benchmarks|docker|scripts|tests)/[\w./-]*\w", MANUAL)
    assert len(named) > 20
    assert not [name for name in named if not (ROOT / name).exists()]


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = ((ROOT / page).parent / file).resolve() if file else ROOT / page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page}: {file}#{anchor}")
    assert not broken


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path.relative_to(ROOT).as_posix()), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
