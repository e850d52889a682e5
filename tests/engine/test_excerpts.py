from seawall.crew.excerpts import Shelf, fit_diff, project_instructions


def patch(path, lines):
    return f"diff --git a/{path} b/{path}\nindex 1a..2b 100644\n" + "+line\n" * lines


def test_a_large_file_cannot_crowd_small_ones_out_of_a_diff():
    fitted = fit_diff(patch("big.py", 50_000) + patch("small.py", 3) + patch("uv.lock", 900), 2_000)
    assert len(fitted) < 2_100
    assert "b/small.py\n+line\n+line\n+line\n" in fitted
    assert "more characters]" in fitted
    assert fitted.endswith("b/uv.lock\n[not shown]\n")


def test_files_past_the_room_are_named_and_binaries_are_left_out(tmp_path):
    for name, content in {"a": b"x" * 60, "b": b"y" * 60, "c": b"\0\1"}.items():
        (tmp_path / name).write_bytes(content)
    shelf = Shelf(100)
    assert [shelf.add(tmp_path, tmp_path, name) for name in "abcd"] == [True, True, False, False]
    assert str(shelf) == f'<file path="a">\n{"x" * 60}\n</file>\nLeft out for size: b'


def test_instructions_bring_what_they_import_from_inside_the_repository(tmp_path):
    (top := tmp_path / "repo").mkdir()
    (tmp_path / "private.md").write_text("private")
    (top / "CLAUDE.md").write_text("@AGENTS.md\n@../private.md\n")
    (top / "AGENTS.md").write_text("Use tabs.")
    text = project_instructions(top, top)
    assert "Use tabs." in text
    assert text.count("<file ") == 2


def test_a_file_with_a_masked_value_says_so_and_one_shown_later_is_not_called_left_out(tmp_path):
    (tmp_path / "a").write_text(f'token = "ghp_{"a1B2c3" * 6}"')
    shelf = Shelf(10)
    shelf.add(tmp_path, tmp_path, "a")
    shelf.room = 100
    shelf.add(tmp_path, tmp_path, "a")
    assert "masked" in str(shelf) and "Left out" not in str(shelf)
