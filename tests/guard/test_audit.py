import json
from concurrent.futures import ThreadPoolExecutor

from seawall.guard import audit
from seawall.guard.decide import claim, record_outcome
from tests.guard import keys


def test_records_have_the_fixed_keys_hold_no_key_and_are_bounded(guard):
    guard.bash(f"echo {keys.ANTHROPIC} \ud800\n" + "x" * 90_000)
    guard.bash("x" * (audit.LONGEST_FIELD - 20) + f" {keys.GITHUB}")
    claim(guard.policy, ["src/other.py"], f"It needs {keys.AWS}")
    lines = guard.log.read_text().splitlines()
    assert [tuple(json.loads(line)) for line in lines] == [audit.KEYS] * 3
    assert max(map(len, lines)) < 1000
    assert not any(key[:12] in "".join(lines) for key in (keys.ANTHROPIC, keys.GITHUB, keys.AWS))
    assert keys.AWS not in guard.policy.grants["src/other.py"]


def test_concurrent_writers_lose_nothing_as_the_log_turns_over(guard, monkeypatch):
    monkeypatch.setattr(audit, "LARGEST_LOG", 150_000)
    targets = [f"{number}-{'x' * 400}" for number in range(400)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda target: audit.append(guard.policy, "Bash", target, True, "ok"), targets))
    assert guard.log.with_name("audit.jsonl.1").exists()
    assert sorted(record["target"] for record in audit.read_log(guard.log)) == sorted(targets)


def test_the_log_stays_bounded_on_disk_and_keeps_the_latest(guard, monkeypatch):
    monkeypatch.setattr(audit, "LARGEST_LOG", 2000)
    for number in range(200):
        guard.write(f"docs/{number}.md")
    assert sum(file.stat().st_size for file in guard.log.parent.iterdir()) < 4500
    assert list(audit.read_log(guard.log))[-1]["target"] == "docs/199.md"


def test_a_line_cut_short_costs_no_other(guard):
    guard.write("docs/a.md")
    guard.log.write_bytes(guard.log.read_bytes() + b'[1]\n{"time": "20\xc3')
    guard.write("docs/b.md")
    assert [record["target"] for record in audit.read_log(guard.log)] == ["docs/a.md", "docs/b.md"]


def test_the_digest_is_small_and_a_flood_of_denials_hides_no_grant(guarded):
    guard = guarded()
    for number in range(100):
        guard.write(f"src/é{number}.py")
    guard.write("uv.lock")
    guarded(agent="another").bash("sudo ls")
    digest = audit.digest(guard.log, ["executor-1"])
    assert len(digest.encode()) <= 2048
    assert "100 denied" in digest and "Granted: Write uv.lock" in digest and "sudo" not in digest


def test_the_command_filters_and_summarises(guarded, repo):
    assert "empty" in repo.seawall("audit").stdout
    one, two = guarded(), guarded("validator", plan="05-02")
    one.bash("pytest")
    record_outcome(one.policy, "Bash", {"command": "pytest"}, ok=False)
    one.write("uv.lock")
    two.bash("git push \x1b[2J")

    def records(*flags):
        lines = repo.seawall("audit", "--json", *flags).stdout.splitlines()
        return [(record["plan"], record["decision"]) for record in map(json.loads, lines)]

    assert records() == [("05-01", "allow")] * 3 + [("05-02", "deny")]
    assert records("--agent", "validator", "--decision", "deny") == [("05-02", "deny")]
    assert records("--plan", "05-01", "--decision", "deny") == []
    shown = repo.seawall("audit").stdout
    assert "05-01  2 allowed (1 by a grant, 1 then failed), 0 denied" in shown
    assert "deny  Bash git push" in shown and "\x1b" not in shown
