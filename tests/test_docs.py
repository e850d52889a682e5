import re
from pathlib import Path

import click

from docs import make_settings
from seawall.cli import VERBS, cli

TOP = Path(__file__).parents[1]
PAGES = [TOP / "README.md", *sorted((TOP / "docs").glob("*.md"))]


def test_the_settings_page_is_what_the_schema_gives():
    assert make_settings.PAGE.read_text() == make_settings.page(), "run python docs/make_settings.py"


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    links = {page: re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()) for page in PAGES}
    assert [(page.name, to) for page in PAGES for to in links[page] if not (page.parent / to).exists()] == []
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(links[PAGES[0]])


def test_every_flag_in_a_documented_command_exists():
    context = click.Context(cli)
    known = {
        verb: {
            name
            for one in cli.get_command(context, verb).get_params(context)
            for name in one.opts + one.secondary_opts
        }
        for verb in VERBS
    }
    text = "\n".join(page.read_text() for page in PAGES)
    used = [
        (verb, flag)
        for verb, rest in re.findall(r"seawall (\w+)([^`\n&|#]*)", text)
        for flag in re.findall(r" (--[\w-]+)", rest)
    ]
    assert len(used) > 10
    assert [(verb, flag) for verb, flag in used if verb in known and flag not in known[verb]] == []
