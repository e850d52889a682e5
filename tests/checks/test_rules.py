import pytest

from seawall.checks.rules import broken_rules
from seawall.guard.diff import Change


def broken(changes=(), subject=None, prefix="", whole_plan=True, **rules):
    settings = {"commit_message": None, "file_naming": {}, "require_tests": False} | rules
    return broken_rules(
        {f"rules.{key}": settings[key] for key in settings}, prefix, subject, changes, whole_plan
    )


def added(*paths):
    return [Change(path, "A", new=b"code\n") for path in paths]


def test_nothing_is_enforced_unless_set():
    assert broken(added("src/Bad Name.py"), "stuff") == []


def test_a_commit_subject_must_match():
    assert broken(subject="feat(01-01): add a cart", commit_message=r"^(feat|fix)\(") == []
    assert "`stuff` must match" in broken(subject="stuff", commit_message=r"^(feat|fix)\(")[0]
    assert broken(subject=None, commit_message="x") == []


@pytest.mark.parametrize("where", ["app/[id]/**/*.tsx", "*.{ts,tsx}", "app/[id]/", "./app"])
def test_only_new_files_under_the_glob_must_be_named_by_the_rule(where):
    changes = added(
        "web/app/[id]/ui/user-card.tsx", "web/app/[id]/Card.test.tsx", "web/lib/a.py", "app/[id]/b.tsx"
    )
    changes.append(Change("web/app/[id]/old-name.tsx", "M"))
    [sentence] = broken(changes, prefix="web/", file_naming={where: "[A-Z][A-Za-z]*"})
    assert sentence.startswith("app/[id]/ui/user-card.tsx: ")


def test_a_naming_rule_may_spell_out_the_extension():
    assert len(broken(added("a_b.py", "aB.py"), file_naming={"*.py": r"^[a-z_]+\.py$"})) == 1


def test_new_source_needs_a_test_by_the_end_of_the_plan():
    source = added("shop/cart.py", "shop/__init__.py", "README.md", "vite.config.ts")
    [sentence] = broken(source, require_tests=True)
    assert sentence.startswith("shop/cart.py is new source")
    assert broken(source, require_tests=True, whole_plan=False) == []
    assert broken([*source, Change("tests/test_shop.py", "M", b"a", b"b")], require_tests=True) == []


@pytest.mark.parametrize(
    "change",
    [
        Change("tests/test_a.py", "D", b"a"),
        Change("tests/test_a.py", "A"),
        Change("tests/data.json", "A", new=b"1"),
    ],
)
def test_a_deleted_or_empty_test_or_mere_data_does_not_count(change):
    assert len(broken([*added("cart.py"), change], require_tests=True)) == 1


def test_a_rust_file_may_carry_its_own_test():
    assert broken([Change("src/a.rs", "A", new=b"#[test]\nfn adds() {}\n")], require_tests=True) == []
    assert len(broken(added("src/a.rs"), require_tests=True)) == 1
