import shutil

import pytest

from seawall.patterns.guidance import guidance
from seawall.patterns.siblings import closest_sibling
from tests.patterns.samples import JAVASCRIPT, PYTHON, TYPESCRIPT, three


@pytest.fixture
def monorepo(repo):
    repo.write({"package.json": {}, "apps/web/package.json": {}, "apps/api/package.json": {}})
    repo.write(three(TYPESCRIPT, "apps/web/{}.ts") | three(JAVASCRIPT, "apps/api/{}.ts"))
    return repo.path


def test_a_plan_gets_the_patterns_of_its_package(monorepo):
    web = guidance(monorepo, ["apps/web/src/new.ts", "pnpm-lock.yaml"])
    assert "typescript in apps/web/: indent: 2 spaces; quotes: single; semicolons: no" in web
    assert "apps/api" not in web
    assert "indent: tabs; quotes: double; semicolons: yes" in guidance(monorepo, ["apps/api/new.ts"])
    assert "indent" not in guidance(monorepo)


def test_plans_of_one_package_get_the_same_bytes(monorepo):
    texts = {guidance(monorepo, files) for files in (["apps/web/a.ts"], ["apps/web/b/c.tsx"], ["apps/web"])}
    assert len(texts) == 1


def test_a_plan_across_packages_gets_each(monorepo):
    both = guidance(monorepo, ["apps/web/a.ts", "apps/api/a.ts"])
    assert "in apps/web/: indent: 2 spaces" in both
    assert "in apps/api/: indent: tabs" in both


def test_a_new_package_gets_the_whole_projects_patterns(monorepo):
    assert guidance(monorepo, ["apps/new/package.json", "apps/new/a.ts"]) == guidance(monorepo)


def test_the_same_files_elsewhere_give_the_same_bytes(monorepo, tmp_path):
    assert guidance(shutil.copytree(monorepo, tmp_path / "copy")) == guidance(monorepo)


def test_a_project_that_gains_its_first_code_gains_guidance(repo):
    assert "python" not in guidance(repo.path)
    repo.write(three(PYTHON, "{}.py"))
    assert "python: indent: 4 spaces" in guidance(repo.path)


@pytest.mark.parametrize("path", ["secrets.py", "app/credentials.py", ".aws/tool.py", ".env.py"])
def test_no_example_comes_from_a_secret_file(repo, path):
    repo.write({path: 'def sign_in():\n    user = "admin"\n    return user, "open sesame"\n'})
    assert "sesame" not in guidance(repo.path)


def test_no_example_comes_from_a_file_that_holds_a_key(repo):
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    repo.write(
        {"client.py": f'def sign_in():\n    user = "admin"\n    return user, "{key}"\n', "b.py": PYTHON}
    )
    text = guidance(repo.path)
    assert "sign_in" not in text
    assert "from b.py" in text


TRACKED = [
    "README.md",
    "app/api/users/route.ts",
    "app/users/[id]/page.tsx",
    "app/users/layout.tsx",
    "config/credentials.json",
    "db/migrations/0001_users.py",
    "package-lock.json",
    "shop/__init__.py",
    "shop/cart.py",
    "src/components/Button.tsx",
    "src/components/UserCard.tsx",
    "src/orders/index.ts",
    "src/users/users.controller.ts",
    "src/users/users.service.test.ts",
    "src/users/users.service.ts",
    "tests/conftest.py",
    "tests/test_cart.py",
    "vendor/lib/a.go",
]


@pytest.mark.parametrize(
    ("new", "sibling"),
    [
        ("shop/order.py", "shop/cart.py"),
        ("tests/test_order.py", "tests/test_cart.py"),
        ("db/migrations/0002_orders.py", "db/migrations/0001_users.py"),
        ("app/api/orders/route.ts", "app/api/users/route.ts"),
        ("app/orders/[id]/page.tsx", "app/users/[id]/page.tsx"),
        ("src/components/OrderCard.tsx", "src/components/UserCard.tsx"),
        ("src/orders/orders.service.ts", "src/users/users.service.ts"),
        ("src/orders/orders.service.test.ts", "src/users/users.service.test.ts"),
        ("config/app.json", None),
        ("main.go", None),
        ("Makefile", None),
    ],
)
def test_the_closest_sibling_is_of_the_same_kind(new, sibling):
    assert closest_sibling(new, TRACKED) == sibling
    assert closest_sibling(new, TRACKED[::-1]) == sibling


def test_in_a_large_project_the_sibling_comes_from_the_same_package():
    tracked = [f"{package}/m{number}.py" for package in "abc" for number in range(300)] + ["b/x/user_view.py"]
    assert closest_sibling("b/y/order_view.py", tracked) == "b/x/user_view.py"
