"""May this file of the repository change? Tool calls, claims and the diff check all ask here."""

from __future__ import annotations

from seawall.guard.kinds import companion, is_plan_file, is_secret_path
from seawall.guard.litter import is_litter
from seawall.guard.policy import USER, Policy, matches, resembles

COMPANION = "companion: "
_SETTINGS = ("/.claude/seawall.json", "/.claude/settings.json", "/.claude/settings.local.json")


class Ruling:
    """`kind` is "allowed", "granted", or the kind of refusal. Nothing is recorded until `enact`."""

    def __init__(self, kind: str, reason: str, path: str = "", *, note: str = "") -> None:
        self.kind, self.reason, self.path = kind, reason, path
        self.note = note  # for the policy's books: why it is granted or asked for, or who owns it
        self.allow = kind in ("allowed", "granted")


def granted(path: str, why: str) -> Ruling:
    return Ruling("granted", f"granted: {why}", path, note=why)


def enact(policy: Policy, ruling: Ruling) -> None:
    books = {"granted": policy.grants, "asked": policy.asks, "owned": policy.wanted}
    if ruling.kind in books:
        books[ruling.kind][ruling.path] = ruling.note
    if ruling.kind == "granted":
        policy.wanted.pop(ruling.path, None)


def built_in_protection(path: str, prefix: str) -> str:
    """Why no agent may write this path unasked, or nothing."""
    folded = f"/{path.casefold()}"
    if "/.git/" in f"{folded}/":
        return "it is git's own data"
    if is_secret_path(path):
        return "it may hold secrets"
    if folded.endswith(_SETTINGS) or "/.claude/agents/seawall-" in folded:
        return "it holds the settings that bind you"
    if is_planning(path, prefix):
        return "plans and progress records are kept for you"
    return ""


def is_planning(path: str, prefix: str) -> bool:
    return f"{path.casefold()}/".startswith((".planning/", f"{prefix.casefold()}.planning/"))


def rule_on_protection(policy: Policy, path: str) -> Ruling | None:
    if matches(policy.approved, path) and ".git" not in path.casefold().split("/"):
        return None
    why = built_in_protection(path, policy.prefix)
    if matches(policy.planning, path) and not is_plan_file(path):
        why = built_in_protection(path.rpartition(".planning/")[2], "")
    if not why and resembles(policy.protected, path):
        why = "the project's settings say so"
    if not why:
        return None
    advice = "Leave it as it is. If it has to change, say so in your result."
    return Ruling("protected", f"{policy.shown(path)} is protected: {why}. {advice}", path)


def rule_on_change(policy: Policy, path: str, *, deleting: bool = False, claim: str = "") -> Ruling:
    """The table in docs/boundaries.md, from top to bottom. `claim` is the agent's reason, if it gave one."""
    if not policy.writes:
        return read_only(policy, path)
    if refusal := rule_on_protection(policy, path):
        return refusal
    if matches(policy.scope, path) or (deleting and matches(policy.deletes, path)):
        return Ruling("allowed", "in scope", path)
    grant = policy.grants.get(path)
    # Leave to edit a test is not leave to delete it: that takes a reason.
    if grant is not None and not (grant.startswith(COMPANION) and (deleting or claim)):
        return Ruling("allowed", "granted earlier", path)
    if policy.role == "merger":
        return Ruling(
            "unclaimed", f"{policy.shown(path)} is not in conflict. Edit only those that are.", path
        )
    owners = [plan for plan, scope in policy.owners().items() if resembles(scope, path)]
    if grant is None and (owner := next(filter(policy.can_wait_for, owners), None)):
        advice = "Finish the rest; if you can't do without it, end as blocked."
        reason = f"{policy.shown(path)} belongs to plan {owner}, which is running. {advice}"
        return Ruling("owned", reason, path, note=owner)
    why = claim or ("" if deleting else _unasked_grant(policy, path, owners))
    return _grant(policy, path, why) if why else undeclared(policy, path, deleting)


def read_only(policy: Policy, path: str) -> Ruling:
    reason = f"The {policy.role} is read-only. Say in your result what should change in {policy.shown(path)}."
    return Ruling("protected", reason, path)


def _unasked_grant(policy: Policy, path: str, owners: list[str]) -> str:
    if owners:
        return f"shared with plan {owners[0]}, as each would wait for the other"
    kind = companion(path)
    if not kind or is_litter(policy, path) or resembles(policy.scope, path):
        return ""
    return COMPANION + kind


def _grant(policy: Policy, path: str, why: str) -> Ruling:
    if not policy.strict:
        return granted(path, why)
    if policy.role == USER:
        return undeclared(policy, path, deleting=False)
    reason = (
        f"{policy.shown(path)} is not in the plan and the scope is strict, so the user must agree first. "
        "Finish the rest; if you can't do without it, end as blocked and they will be asked."
    )
    return Ruling("asked", reason, path, note=why)


def undeclared(policy: Policy, path: str, deleting: bool) -> Ruling:
    fact = f"{policy.shown(path)} is not among the files of plan {policy.plan}"
    if resembles(policy.scope, path):
        fact += ", which spells it in another letter case"
    if policy.role == USER:
        advice = "Tell the user, who can add it to the plan or lift the scope with /scope off."
    else:
        need = "must be deleted" if deleting else "must change"
        advice = f"If it {need}, call claim_files with the path and a reason first."
    return Ruling("deleted" if deleting else "unclaimed", f"{fact}. {advice}", path)
