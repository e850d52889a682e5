import pytest
from hypothesis import given
from hypothesis import strategies as st

from seawall.patterns.votes import case_of
from tests.patterns.samples import (
    COMPONENT,
    GO,
    JAVASCRIPT,
    PYTHON,
    RUST,
    TYPESCRIPT,
    known,
    patterns_of,
    three,
)


def test_python_is_read_in_depth(repo):
    files = three(PYTHON, "shop/{}_cart.py") | {
        "shop/api.py": '@app.get("/items")\ndef list_items() -> list:\n    """All."""\n    return []\n',
        "tests/test_cart.py": "def test_an_empty_cart():\n    assert count_items(None) == 0\n",
    }
    found = patterns_of(repo, files)["python"]
    assert known(found) == {
        "indent": "4 spaces",
        "quotes": "double",
        "naming.files": "snake_case",
        "naming.functions": "snake_case",
        "naming.types": "PascalCase",
        "naming.constants": "UPPER_SNAKE_CASE",
        "imports.paths": "relative",
        "exports": "no __all__",
        "type_annotations": True,
        "docstrings": True,
        "docstring_style": "google",
        "tests.framework": "pytest",
        "tests.location": "tests/",
        "tests.naming": "test_*.py",
    }
    assert found.examples["route"].code == files["shop/api.py"].strip()
    assert found.examples["test"].code == files["tests/test_cart.py"].strip()
    assert found.examples["function"].code.startswith("def ")


def test_typescript_is_read_in_depth(repo):
    files = three(TYPESCRIPT, "src/{}-user.ts") | three(COMPONENT, "src/User{}.tsx")
    files["app/api/users/route.ts"] = "export function GET(request: Request) {\n  return list(request)\n}\n"
    files["src/user.test.ts"] = "import { it } from 'vitest'\nit('finds', () => {\n  findUser('a')\n})\n"
    found = patterns_of(repo, files)["typescript"]
    assert (
        known(found).items()
        >= {
            "indent": "2 spaces",
            "quotes": "single",  # in spite of the attributes in JSX
            "semicolons": False,
            "naming.files": "kebab-case",
            "naming.component_files": "PascalCase",
            "naming.functions": "camelCase",
            "naming.types": "PascalCase",
            "naming.constants": "UPPER_SNAKE_CASE",
            "naming.components": "PascalCase",
            "imports.modules": "esm",
            "imports.paths": "alias @/",
            "imports.extensions": False,
            "exports": "named",
            "type_annotations": True,
            "return_types": True,
            "tests.framework": "vitest",
            "tests.location": "beside the source",
            "tests.naming": "*.test.ts",
        }.items()
    )
    assert list(found.examples) == ["component", "route", "function", "test"]
    assert found.examples["component"].code == COMPONENT.strip()


def test_javascript_is_read_in_depth(repo):
    files = three(JAVASCRIPT, "lib/{}Route.js") | {
        "package.json": {"devDependencies": {"jest": "29"}},
        "lib/__tests__/route.spec.js": 'test("reads", () => {\n\tread_body();\n});\n',
    }
    found = patterns_of(repo, files)["javascript"]
    assert (
        known(found).items()
        >= {
            "indent": "tabs",
            "quotes": "double",
            "semicolons": True,
            "naming.files": "camelCase",
            "naming.functions": "snake_case",
            "imports.modules": "commonjs",
            "tests.framework": "jest",
            "tests.location": "__tests__/",
            "tests.naming": "*.spec.js",
        }.items()
    )
    assert found.examples["route"].code.startswith('app.get("/users"')


def test_go_is_read_in_depth(repo):
    test = 'package shop\n\nimport "testing"\n\nfunc TestCart(t *testing.T) {\n\tt.Fail()\n}\n'
    found = patterns_of(repo, three(GO, "{}_cart.go") | {"cart_test.go": test})["go"]
    assert known(found) == {
        "indent": "tabs",
        "naming.files": "snake_case",
        "naming.functions": "camelCase",
        "naming.exported": "PascalCase",
        "naming.types": "PascalCase",
        "naming.constants": "camelCase",
        "imports.grouping": "standard library apart",
        "docstrings": True,
        "tests.framework": "testing",
        "tests.location": "beside the source",
        "tests.naming": "*_test.go",
    }
    assert found.examples["route"].code.startswith("// ListItems answers")


def test_rust_is_read_in_depth(repo):
    found = patterns_of(repo, three(RUST, "src/{}.rs"))["rust"]
    assert known(found) == {
        "indent": "4 spaces",
        "naming.files": "snake_case",
        "naming.functions": "snake_case",
        "naming.types": "PascalCase",
        "naming.constants": "UPPER_SNAKE_CASE",
        "imports.paths": "crate::",
        "exports": "pub",
        "docstrings": True,
        "tests.framework": "cargo test",
        "tests.location": "a #[cfg(test)] module in the source file",
    }
    assert found.examples["test"].code.startswith("#[test]\nfn counts_them")


BRACES = "class ShopCart {{\n   {} {{\n      go();\n   }}\n}}\n"


@pytest.mark.parametrize(
    ("suffix", "text", "functions", "types"),
    [
        ("java", BRACES.format("void addItem()"), "camelCase", "PascalCase"),
        ("kt", BRACES.format("fun addItem()"), "camelCase", "PascalCase"),
        ("cs", BRACES.format("void AddItem()"), "PascalCase", "PascalCase"),
        ("swift", BRACES.format("func addItem()"), "camelCase", "PascalCase"),
        ("scala", BRACES.format("def addItem() ="), "camelCase", "PascalCase"),
        ("php", "<?php\n" + BRACES.format("function add_item()"), "snake_case", "PascalCase"),
        ("cpp", BRACES.format("void add_item()").rstrip() + ";\n", "snake_case", "PascalCase"),
        (
            "c",
            "struct shop_cart {\n   int n;\n};\nvoid add_item(void) {\n   go();\n}\n",
            "snake_case",
            "snake_case",
        ),
        ("rb", "class ShopCart\n   def add_item\n      go\n   end\nend\n", "snake_case", "PascalCase"),
        (
            "ex",
            "defmodule ShopCart do\n   def add_item(x) do\n      x\n   end\nend\n",
            "snake_case",
            "PascalCase",
        ),
        ("lua", "function M.add_item()\n   go()\nend\n", "snake_case", None),
        ("sh", "add_item() {\n   go\n}\n", "snake_case", None),
        ("css", "a {\n   color: red;\n}\n", None, None),
        (
            "vue",
            "<script setup>\nfunction addItem() {\n   go()\n}\n</script>\n<template/>\n",
            "camelCase",
            None,
        ),
        ("svelte", "<script>\n   function addItem() {\n      go()\n   }\n</script>\n", "camelCase", None),
    ],
)
def test_other_languages_give_indentation_and_naming(repo, suffix, text, functions, types):
    [found] = patterns_of(repo, three(text, f"Shop{{}}.{suffix}")).values()
    traits = [found.traits[name] for name in ("indent", "naming.files", "naming.functions", "naming.types")]
    assert traits == ["3 spaces", "PascalCase", functions, types]


def test_one_line_is_too_little_evidence(repo):
    assert known(patterns_of(repo, {"a.js": "const userName = 'x';\n"})["javascript"]) == {}


def test_a_codebase_in_two_styles_is_unknown(repo):
    other = JAVASCRIPT.replace("\t", "  ").replace('"', "'").replace(";", "").replace("read_body", "readBody")
    found = patterns_of(repo, three(JAVASCRIPT, "{}_a.js") | three(other, "{}-b.js"))["javascript"]
    assert found.unsettled >= {"indent", "quotes", "semicolons", "naming.files", "naming.functions"}


def test_comments_and_the_insides_of_strings_are_not_evidence(repo):
    noise = "# it's 'a' 'b' 'c' 'd' 'e'\n" * 9 + 'TEXT = """\n' + "if x:\n\t'y'\n" * 30 + '"""\n'
    nested = "".join(f"print(f\"{{row['{key}']}}\")\n" for key in "abcdefgh")
    found = patterns_of(repo, three(noise + nested + PYTHON, "{}.py"))["python"]
    assert (found.traits["quotes"], found.traits["indent"]) == ("double", "4 spaces")


def test_one_long_file_does_not_outvote_the_rest(repo):
    files = {f"m{number}.py": PYTHON * 3 for number in range(6)} | {"data.py": "f('a')\n" * 500}
    assert patterns_of(repo, files)["python"].traits["quotes"] == "double"


def test_files_saved_on_windows_give_the_same_patterns(repo):
    clean = patterns_of(repo, three(PYTHON, "{}.py"))
    assert patterns_of(repo, three("\ufeff" + PYTHON.replace("\n", "\r\n"), "{}.py")) == clean


def lines_up_to(limit, copies, margin=""):
    names = (f"v{copy}".ljust(width - 4, "x") for width in range(50, limit + 1) for copy in range(copies))
    return "".join(f"{margin}{name} = 1\n" for name in names)


@pytest.mark.parametrize("limit", [79, 80, 88, 100, 120])
def test_a_line_limit_is_found_at_the_cliff(repo, limit):
    unwrappable = f"# {'word ' * 30}\nURL = '{'x' * 150}'\n"
    assert (
        patterns_of(repo, {"a.py": lines_up_to(limit, 6) + unwrappable})["python"].traits["line_length"]
        == limit
    )


def test_a_tab_counts_as_the_formatter_counted_it(repo):
    text = lines_up_to(80, 3) + lines_up_to(78, 3, "\t") + lines_up_to(72, 3, "\t" * 4)
    assert patterns_of(repo, {"a.js": text})["javascript"].traits["line_length"] == 80


def test_a_few_long_lines_do_not_make_a_limit(repo):
    assert patterns_of(repo, {"a.py": lines_up_to(88, 1)})["python"].traits["line_length"] is None


@given(st.lists(st.from_regex(r"[a-z]{2,6}", fullmatch=True), min_size=2, max_size=4))
def test_words_joined_in_any_style_are_told_apart(words):
    pascal = "".join(map(str.title, words))
    names = ["_".join(words), "-".join(words), "_".join(words).upper(), pascal, words[0][0] + pascal[1:]]
    assert list(map(case_of, names)) == [
        "snake_case",
        "kebab-case",
        "UPPER_SNAKE_CASE",
        "PascalCase",
        "camelCase",
    ]
