"""Write docs/settings.md from the schema: python docs/make_settings.py"""

import json
from pathlib import Path

from seawall.settings import SCHEMA_PATH

PAGE = Path(__file__).with_name("settings.md")
_OPENING = """\
# Settings

<!-- Written by docs/make_settings.py from seawall/settings.schema.json. -->

Settings are optional, and live in the project's `.claude/seawall.json`. A dot in a key means nesting:

```json
{
  "concurrency": 2,
  "checkpoint": { "test_command": "make check" },
  "budget": { "run_usd": 20 }
}
```

An unknown key or a wrong value stops the command with its name. For completion in an editor,
`$schema` must name a copy of [the schema](../seawall/settings.schema.json). These settings win over
[those that are read](plans.md) from `.planning/config.json`. ROLE is executor, validator, debugger,
planner or merger.

| Key | Default | Meaning |
|---|---|---|
"""


def _rows(schema, prefix=""):
    for name, rule in schema["properties"].items():
        if prefix == "tools." and name != "executor":
            continue  # every role takes the same keys
        if "properties" in rule:
            yield from _rows(rule, f"{prefix}{'ROLE' if prefix == 'tools.' else name}.")
        elif name != "$schema":
            default = f"`{json.dumps(rule['default'])}`" if rule.get("default") not in (None, [], {}) else ""
            meaning = (
                rule["description"].replace("the executor", "the role")
                if "ROLE" in prefix
                else rule["description"]
            )
            choices = f" One of {', '.join(f'`{one}`' for one in rule['enum'])}." if "enum" in rule else ""
            yield f"| `{prefix}{name}` | {default} | {meaning}{choices} |\n"


def page():
    return _OPENING + "".join(_rows(json.loads(SCHEMA_PATH.read_text())))


if __name__ == "__main__":
    PAGE.write_text(page())
