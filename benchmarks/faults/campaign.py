"""Which trials a seed stands for, and running them."""

import argparse
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice

from benchmarks.faults.agent import MISHAPS
from benchmarks.faults.launcher import Kill
from benchmarks.faults.trial import Trial, carry_out

_RANDOM_KINDS = ("records", "delivery", "merge", "git", "clock")
_REQUESTS = 8  # in an undisturbed run
_GIT_SECONDS = 0.006  # about as long as a git command takes
_TRIES = 4


def choose(calm: Trial, seed: int, moments: int, every: int) -> list[Trial]:
    """Kills at stored transitions, then at random moments. Every other trial also has a mishap or two."""
    dice = random.Random(seed)
    transitions = range(1 + seed % every, calm.moments["transition"] + 1, every)
    kills = [Kill("transition", number) for number in transitions]
    for kind in islice(cycle(_RANDOM_KINDS), moments):
        delay = dice.uniform(0, calm.seconds) if kind == "clock" else dice.uniform(0, _GIT_SECONDS)
        kills.append(Kill(kind, dice.randint(1, calm.moments[kind]), round(delay, 4)))

    def mishaps() -> dict[int, str]:
        count = dice.randint(1, 2)
        return dict(
            zip(dice.sample(range(1, _REQUESTS + 1), count), dice.sample(MISHAPS, count), strict=True)
        )

    return [Trial(kill, mishaps() if index % 2 else {}) for index, kill in enumerate(kills)]


def campaign(calm: Trial, trials: Sequence[Trial], jobs: int) -> Iterator[Trial]:
    with ThreadPoolExecutor(jobs) as pool:
        yield from pool.map(partial(_until_killed, calm), trials)


def _until_killed(calm: Trial, trial: Trial) -> Trial:
    """Runs differ a little, so one may end before its moment. Then an earlier moment is tried."""
    for _ in range(_TRIES):
        if carry_out(trial, calm.outcome).killed or trial.problems:
            break
        kill = trial.kill
        number = max(1, min(kill.number - 1, trial.moments[kill.kind]))
        trial = Trial(Kill(kill.kind, number, kill.delay / 2), trial.mishaps)
    return trial


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--moments", type=int, default=200, help="kills at random moments")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="kill at every Nth transition")
    parser.add_argument("--jobs", type=int, default=1, help="trials at once")
    options = parser.parse_args()

    calm = carry_out(Trial(), {})
    if calm.problems:
        print("The undisturbed run failed:", *calm.problems, sep="\n  ")
        return 1
    trials = choose(calm, options.seed, options.moments, options.every)
    print(f"An undisturbed run has these moments: {calm.moments}. Trials: {len(trials)}.", flush=True)
    ended = []
    for trial in campaign(calm, trials, options.jobs):
        ended.append(trial)
        verdict = "\n  ".join(["FAILED", *trial.problems]) if trial.problems else "ok"
        print(f"{len(ended)}. {trial.kill} {trial.mishaps or ''} {verdict}", flush=True)
    killed = [trial for trial in ended if trial.killed]
    print(f"Kills: {dict(Counter(trial.kill.kind for trial in killed))}")
    print(f"Mishaps: {dict(Counter(one for trial in ended for one in trial.suffered))}")
    print(f"Recovered whole: {sum(not trial.problems for trial in killed)} of {len(killed)} killed runs")
    return int(any(trial.problems for trial in ended))
