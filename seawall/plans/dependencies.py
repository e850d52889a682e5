"""Turns what `depends_on` says into plans of this phase, or into other phases."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from seawall.errors import SeawallError
from seawall.plans.find import is_finished, neighbours, progress
from seawall.plans.model import Plan
from seawall.plans.names import Key, key, order, phase_name, stem

_ID = r"\d[\w.]{0,9}-\d{1,6}[a-z]?(?:\.\d{1,6})?"
_SEVERAL = re.compile(rf"{_ID}(?:(?: and | ?[&+;] ?| ){_ID})+")
_RANGE = re.compile(rf"({_ID}) ?(?:\.\.\.?|to|through) ?({_ID})")
_NONE = re.compile(r"(?i)(?:none|nothing|n/a)(?: |$)")
_LABELLED = re.compile(r"v\d|[a-z]\w*[- ]\d")  # a milestone, a requirement, a quick task, or phase CK-03


class Resolver:
    def __init__(self, folder: Path, planning: Path, files: dict[str, Path]) -> None:
        self.folder, self.files = folder, files
        self.number = phase_name(folder.name)[0]
        self.code = re.split(r"(?<=-)\d", self.number.lower())[0]  # `ck-` of CK-04
        self.by_name = {
            stem(path).lower().removeprefix(prefix.lower()): plan_id
            for plan_id, path in files.items()
            for prefix in (f"{plan_id}-", f"{self.number}-", "")
        } | {plan_id.lower(): plan_id for plan_id in files}
        self.by_key = {key(plan_id): plan_id for plan_id in reversed(files)}
        self.by_last = {numbers[-1]: plan_id for numbers, plan_id in self.by_key.items() if numbers}
        self.own = {key(self.number), *(numbers[:-1] for numbers in self.by_key)} - {()}
        self.others: Callable[[], list[Path]] = cache(
            lambda: [one for one in neighbours(planning) if one != folder]
        )
        self.is_done: Callable[[Key], bool | None] = cache(self._is_done)

    def resolve(self, plan: Plan, warnings: list[str]) -> Iterator[str]:
        for entry in (one for written in plan.depends_on for one in self._each(written)):
            found = self._find(entry, plan.id)
            if isinstance(found, str):
                yield found
            elif found is None:
                ids = list(self.files)
                known = " to ".join(dict.fromkeys((ids[0], ids[-1])))
                message = f"depends_on names {entry[:80]}, which is not in this phase ({known}). Correct it."
                raise SeawallError(plan.at("depends_on", message))
            elif not (done := self.is_done(found)):
                state = "can't be found" if done is None else "is not done"
                warnings.append(
                    plan.at("depends_on", f"it depends on {entry}, outside this phase, which {state}.")
                )

    def _each(self, entry: str) -> list[str]:
        """One entry may name no plan, several (`05-01 and 05-02`) or a range (`05-01..05-03`)."""
        if _NONE.match(entry):
            return []
        if ends := _RANGE.fullmatch(entry):
            low, high = order(ends[1])[0], order(ends[2])[0]
            return [*ends.groups(), *(one for one in self.files if low < order(one)[0] < high)]
        return re.findall(_ID, entry) if _SEVERAL.fullmatch(entry) else [entry]

    def _find(self, entry: str, asker: str) -> str | Key | None:
        """A plan's id; the numbers of another phase or its plan; or None for an unknown plan of this one."""
        text = re.split(r" \(|: | [-—] |(?<=\d)#", entry[:300].lower().strip("`@ "), maxsplit=1)[0]
        text = re.sub(
            r"(?:-plan|-summary)?(?:\.md)?$", "", re.sub(r"^plan(?:[-_ ]|(?=\d))", "", text), count=1
        )
        found = self.by_name.get(text)
        if found and (found != asker or len(key(text)) != 1):
            return found
        text = self._plainly(text)
        if "/" in text:
            above, last = text.replace("/plans/", "/").split("/")[-2:]
            numbers = key(last.removeprefix("plan-"))
            return self._numbered(numbers if len(numbers) > 1 else key(phase_name(above)[0]) + numbers)
        if phase := re.match(r"phases?[-_ ]?(\d.*)", text):
            numbers = key(phase[1])
            return self._numbered(numbers) if len(numbers) > 1 else numbers
        numbers = key(text)
        if len(numbers) > 1:
            return self._numbered(numbers)
        if _LABELLED.match(text):
            return numbers if text.startswith(self.code) else (text,)
        return self._single(text, numbers, asker) if numbers else None

    def _plainly(self, text: str) -> str:
        """`05-shop-02`, `05_02` and `05 plan 02` are all `05-02`, and `p02` is `02`."""
        own = rf"^{re.escape(self.folder.name.lower())}[-_:. ]+(?=(?:plan[-_ ]?|p)?\d)"
        text = re.sub(own, f"{self.number.lower()}-", text)
        text = re.sub(r"[-_ ]plan[-_ ]?(?=\d)|(?<=\d)(?:[_:]|-p)(?=\d)", "-", text)
        return re.sub(r"^p-?(?=\d+$)", "", text)

    def _numbered(self, numbers: Key) -> str | Key | None:
        for size in range(len(numbers), 1, -1):
            if numbers[:size] in self.by_key:
                return self.by_key[numbers[:size]]
        if numbers[:-1] in self.own or numbers[:1] in self.own:
            return self.by_last.get(numbers[-1]) if numbers[:-1] in self.own else None
        return numbers or None

    def _single(self, text: str, numbers: Key, asker: str) -> str | Key | None:
        """One number is a plan of this phase where it can be; else it may be an earlier phase."""
        found = self.by_last.get(numbers[0]) or self.by_key.get(key(text.replace(".", "-")))
        has_slug = re.search(r"\d-[a-z]", text) is not None
        if found and found != asker and not has_slug:
            return found
        if any(other.name.lower() == text for other in self.others()):
            return numbers
        if has_slug and numbers == key(self.number):
            return (text,)  # the phase's own folder, or a document such as 05-CONTEXT.md
        earlier = order(numbers[0])[0] < order(self.number)[0]
        if earlier and (
            found == asker or has_slug or self.is_done(numbers) is not None or order(text)[0] >= ((20,),)
        ):
            return numbers
        return found

    def _is_done(self, numbers: Key) -> bool | None:
        """None if there is no such phase or plan. Of several with one number, the current one counts."""
        for other in self.others():
            number = key(phase_name(other.name)[0])
            if number == numbers:
                return is_finished(other)
            if number == numbers[:-1]:
                return next((done for one, done in progress(other).items() if key(one) == numbers), None)
        return None
