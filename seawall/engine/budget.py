"""What a phase may spend, across restarts. An agent's own limit is enforced in its session."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from seawall.engine.site import Office, Site
from seawall.engine.state import Span

_WARNING_SHARE = 0.8
_USD_PER_PLAN = 10


@dataclass(frozen=True)
class _Gauge:
    who: str
    setting: str
    used: float
    most: float

    def __str__(self) -> str:
        if self.setting.endswith("_usd"):
            return f"{self.who} has spent ${self.used:.2f} of its ${self.most:.2f} ({self.setting})."
        return f"{self.who} has used {self.used:,} of its {self.most:,} tokens ({self.setting})."


def follow_settings(site: Site) -> None:
    """A new figure in the settings is the whole budget, however often the old one was raised."""
    run, usd = site.run, site.settings["budget.run_usd"]
    if usd and usd != run.budget_usd:
        run.allowance = 1
    run.budget_usd = usd or _USD_PER_PLAN * len(site.phase.plans)


def raise_limit(office: Office) -> None:
    """Add the original amount, as often as it takes to get past what is already spent."""
    run = office.run
    times_spent = (int(gauge.used * run.allowance // gauge.most) for gauge in _of_phase(office))
    run.allowance = max([run.allowance, *times_spent]) + 1


def exhausted(office: Office) -> str:
    """Why no more may be spent, or nothing."""
    return next((str(gauge) for gauge in _of_phase(office) if gauge.used >= gauge.most), "")


def warn_once(office: Office) -> None:
    ledger, settings = office.ledger, office.settings
    gauges = [("", "", gauge) for gauge in _of_phase(office)]
    for span in (span for span in ledger.spans if span.tokens and not span.ended):
        if job := ledger.jobs.get(span.plan):
            usd = settings[f"budget.{span.role}_usd"]
            own = _read(office, f"The {span.role}", span.role, [span], usd, job.allowance)
            gauges += [(span.plan, span.name, gauge) for gauge in own]
    for plan, agent, gauge in gauges:
        name = f"warned {office.run.id} {agent} {gauge.setting} {gauge.most}"
        if gauge.used >= gauge.most * _WARNING_SHARE and not ledger.store.fact(name):
            ledger.store.set_fact(name, "said")
            ledger.log(plan, f"Warning: over {_WARNING_SHARE:.0%} of the budget is gone. {gauge}")


def _of_phase(office: Office) -> Iterator[_Gauge]:
    run = office.run
    return _read(office, "The phase", "run", office.ledger.spans, run.budget_usd, run.allowance)


def _read(
    office: Office, who: str, name: str, spans: Sequence[Span], usd: float, times: int
) -> Iterator[_Gauge]:
    if usd:
        yield _Gauge(who, f"budget.{name}_usd", sum(span.usd for span in spans), usd * times)
    if tokens := office.settings[f"budget.{name}_tokens"]:
        yield _Gauge(who, f"budget.{name}_tokens", sum(span.tokens for span in spans), tokens * times)
