import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seawall.patterns.configs import Configs
from seawall.patterns.literals import load
from seawall.patterns.stated import stated_style
from tests.patterns.samples import GO, JAVASCRIPT, PYTHON, RUST, patterns_of, three

STYLE = ("indent", "quotes", "semicolons", "line_length")
EDITORCONFIG = "root = true\n[*]\nindent_style = space\nindent_size = 3\nmax_line_length = 90\n"
FLAT_ESLINT = """import base from "@eslint/js";
const rules = { "@stylistic/quotes": ["error", "single"], quotes: "off", semi: [2, "never"] };
export default defineConfig([
  base.configs.recommended,
  { rules },
  { files: ["**/*.js"], rules: { indent: ["warn", 2], "max-len": ["error", { code: 110 }] } },
  { files: ["**/*.ts"], rules: { indent: ["warn", 8] } },
]);
"""


def style(repo, files):
    [found] = patterns_of(repo, files).values()
    return tuple(found.traits[trait] for trait in STYLE)


# The code itself has tabs, double quotes and semicolons.
@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({".editorconfig": EDITORCONFIG}, ("3 spaces", "double", True, 90)),
        ({".prettierrc": {"singleQuote": True, "semi": False}}, ("2 spaces", "single", False, 80)),
        ({".prettierrc": "\ufefftabWidth: 4\r\nprintWidth: 100\r\n"}, ("4 spaces", "double", True, 100)),
        (
            {".prettierrc": {"printWidth": 70}, ".editorconfig": EDITORCONFIG},
            ("3 spaces", "double", True, 70),
        ),
        ({"package.json": {"prettier": {"semi": False}}}, ("2 spaces", "double", False, 80)),
        ({"package.json": {"prettier": "@acme/style"}}, ("tabs", "double", True, None)),
        (
            {"prettier.config.cjs": "module.exports = { ...base, semi: false }"},
            ("tabs", "double", False, None),
        ),
        (
            {".prettierrc": {"overrides": [{"files": "*.js", "options": {"tabWidth": 8}}]}},
            ("8 spaces", "double", True, 80),
        ),
        (
            {"biome.jsonc": '// ours\n{"javascript": {"formatter": {"semicolons": "asNeeded",}}}'},
            ("tabs", "double", False, 80),
        ),
        ({"eslint.config.mjs": FLAT_ESLINT}, ("2 spaces", "single", False, 110)),
        ({".eslintrc.yml": "rules:\n  quotes: [2, single]\n  semi: 0\n"}, ("tabs", "single", True, None)),
        (
            {
                ".eslintrc": {"rules": {"quotes": [2, "single"], "indent": 2}},
                "src/.eslintrc": {"rules": {"indent": 0}},
            },
            ("tabs", "single", True, None),
        ),
        ({".prettierrc": "{ broken", ".editorconfig": "[*\nbroken"}, ("tabs", "double", True, None)),
    ],
)
def test_script_configuration_outranks_the_code(repo, config, expected):
    assert style(repo, three(JAVASCRIPT, "src/{}.js") | config) == expected


# The code itself has 2 spaces and single quotes.
@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("[tool.black]\nline-length = 100", ("4 spaces", "double", None, 100)),
        ("[tool.black]\nskip-string-normalization = true", ("4 spaces", "single", None, 88)),
        ("[tool.ruff]\nline-length = 120", ("2 spaces", "single", None, 120)),
        ("[tool.ruff.format]\nindent-style = 'tab'", ("tabs", "double", None, 88)),
        ("[tool.ruff.format]\nquote-style = 'preserve'", ("4 spaces", "single", None, 88)),
        ("[tool.ruff\n", ("2 spaces", "single", None, None)),
    ],
)
def test_python_configuration_outranks_the_code(repo, config, expected):
    code = PYTHON.replace("    ", "  ").replace('"', "'")
    assert style(repo, three(code, "{}.py") | {"pyproject.toml": config}) == expected


def test_rustfmt_outranks_the_code_and_is_named(repo):
    found = patterns_of(repo, three(RUST, "src/{}.rs") | {"rustfmt.toml": "hard_tabs = true"})["rust"]
    assert (found.traits["indent"], found.traits["line_length"]) == ("tabs", 100)
    assert found.configured == {"indent": "rustfmt.toml", "line_length": "rustfmt.toml"}


def test_an_editors_catch_all_does_not_change_go(repo):
    assert style(repo, three(GO, "{}.go") | {".editorconfig": EDITORCONFIG}) == ("tabs", None, None, None)


def test_packages_that_are_configured_differently_are_unknown_as_a_whole(repo):
    files = three(JAVASCRIPT, "a/{}.js") | three(JAVASCRIPT, "b/{}.js")
    files |= {"a/.prettierrc": {"semi": False}, "b/.prettierrc": {"semi": True}}
    assert style(repo, files) == ("2 spaces", "double", None, 80)


def test_a_configuration_script_is_never_run(tmp_path):
    config = tmp_path / "prettier.config.js"
    config.write_text(
        f"require('fs').writeFileSync('{tmp_path}/ran', '')\nmodule.exports = {{ semi: false }}"
    )
    assert load(config) == {"semi": False}
    assert not (tmp_path / "ran").exists()


KEYS = """rules overrides files options formatter javascript includes indent quotes semi max-len code error
    useTabs tabWidth singleQuote indentStyle semicolons *.js [ tab"""
WORDS = st.sampled_from(KEYS.split())
VALUES = st.recursive(
    WORDS | st.integers(-1, 4) | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
)


@given(st.sampled_from([".prettierrc", "biome.json", ".eslintrc.json"]), VALUES)
def test_configuration_of_any_shape_gives_only_sound_values(tmp_path_factory, name, data):
    folder = tmp_path_factory.mktemp("shape")
    (folder / name).write_text(json.dumps(data))
    said = {
        trait: value
        for trait, (value, _) in stated_style(Configs(folder), folder / "a.js", "javascript").items()
    }
    assert said.get("indent", "tabs") in ("tabs", "1 spaces", "2 spaces", "3 spaces", "4 spaces")
    assert said.get("quotes", "single") in ("single", "double")
    assert isinstance(said.get("semicolons", True), bool)
