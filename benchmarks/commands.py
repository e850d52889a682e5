"""Every command and hook, in a small project and a large one, beside the start of a bare Python."""

import json
import os
import sys

from benchmarks.bench import LARGE, SEAWALL, against, agent, best_of, measure, project, show, sized_plan

_TARGETS = {"run 1 --dry-run": "0.3 s", "--help": "0.15 s", "status": "0.15 s", "approach": "0.15 s"}
_WRITE = {"tool_name": "Write", "tool_input": {"file_path": "src/m01_01_0.py", "content": "x = 1\n"}}
_TOOL_EVENTS = ("PreToolUse", "PostToolUse")


class Timer:
    def __init__(self, repo, size):
        self.repo, self.size = repo, size
        self.floor = best_of([sys.executable, "-c", "pass"], "/")

    def commands(self, *lines, times=5):
        for words in lines:
            self._time(words, [SEAWALL, *words.split()], times)

    def hook(self, name, event, **fields):
        """Through the very command that `init` gave to Claude Code."""
        (group,) = json.loads(self.repo.read(".claude/settings.local.json"))["hooks"][event]
        feed = json.dumps({"hook_event_name": event, "session_id": "s", "cwd": str(self.repo.path), **fields})
        self._time(name, ["sh", "-c", group["hooks"][0]["command"]], 7, feed.encode())

    def _time(self, name, argv, times, feed=None):
        seconds = best_of(argv, self.repo.path, times, feed)
        show(f"{name}: {self.size}", against(seconds, self.floor, 3), _TARGETS.get(name, ""))


def commands():
    os.environ["ANTHROPIC_API_KEY"] = "for-doctor-to-find"
    for count, files in ((3, 0), (13, LARGE)):
        plans = {f"01-{number:02}": sized_plan(f"01-{number:02}", 2, 9_000) for number in range(1, count + 1)}
        timer = Timer(project(plans, files=files), f"{count} plans, {files:,} other files")
        timer.commands("run 1 --dry-run")
        measure(timer.repo, agent(), "--review", code=3)
        timer.commands("review", "review diff 01-01", "review approve 01-01")
        timer.commands("answer q1 approve", times=1)
        measure(timer.repo, agent())
        timer.commands("--help", "status", "approach", "run 1", "wait", "stop", "audit", "patterns", "report")
        timer.commands("init", "doctor", times=2)
        _hooks(timer)
        timer.repo.write({"tasks.yaml": "tasks:\n- {id: a, title: Greet, description: Say hello.}\n"})
        timer.commands("undo 01-01", "plan --from tasks.yaml", "clean", times=1)
    for count in (125, 500):
        ids = [f"01-{number:03}" for number in range(count)]
        repo = project({id: sized_plan(id, 2, 9_000, wave=1 + n // 10) for n, id in enumerate(ids)})
        Timer(repo, f"{count} plans").commands("run 01 --dry-run", times=3)


def _hooks(timer):
    for event in (*_TOOL_EVENTS, "Stop", "SessionStart"):
        timer.hook(f"{event}, with nothing to do", event, **_WRITE)
    timer.commands("scope 01-01")
    for event in _TOOL_EVENTS:
        timer.hook(f"{event}, under a scope", event, **_WRITE)
    timer.commands("scope off")
    for name in ("phase-status", "approach"):
        timer.hook(f"/{name}", "UserPromptExpansion", command_name=name, command_source="projectSettings")
