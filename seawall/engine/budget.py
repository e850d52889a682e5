"""What a phase may spend, across restarts."""

from seawall.engine.site import Office

_WARNING_SHARE = 0.8


def exhausted(office: Office) -> str:
    """Why no more may be spent, or nothing."""
    return _reached(office, 1.0)


def warn_once(office: Office) -> None:
    name, store = f"budget warning {office.run.id} {office.run.allowance}", office.ledger.store
    if (spent := _reached(office, _WARNING_SHARE)) and not store.fact(name):
        store.set_fact(name, "said")
        office.ledger.log("", f"Warning: over {_WARNING_SHARE:.0%} of the budget is gone. {spent}")


def _reached(office: Office, share: float) -> str:
    run, spans = office.run, office.ledger.spans
    usd, most_usd = sum(span.usd for span in spans), run.budget_usd * run.allowance
    if most_usd and usd >= most_usd * share:
        return f"The phase has spent ${usd:.2f} of its ${most_usd:.2f} (budget.run_usd)."
    tokens = sum(span.tokens for span in spans)
    most_tokens = (office.settings["budget.run_tokens"] or 0) * run.allowance
    if most_tokens and tokens >= most_tokens * share:
        return f"The phase has used {tokens:,} of its {most_tokens:,} tokens (budget.run_tokens)."
    return ""
