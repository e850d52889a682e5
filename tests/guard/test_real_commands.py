"""Real plans' verify commands are analysed here, and never run."""

from seawall.errors import SeawallError
from seawall.plans.phase import read_phase
from seawall.plans.verify import prepare


def verify_commands(corpus, folder):
    for phase_folder in sorted({plan.parent for plan in corpus.glob("*/.planning/**/*PLAN.md")}):
        root = corpus / phase_folder.relative_to(corpus).parts[0]
        try:
            phase = read_phase(root, phase_folder)
        except SeawallError:
            continue
        for plan in phase.plans.values():
            for verify in (plan.verification, *(task.verify for task in plan.tasks)):
                for command in verify.commands:
                    yield plan, prepare(command, phase.author_roots, folder).script


def test_under_one_in_a_hundred_real_verify_commands_is_denied(real_plans, guarded, repo):
    commands = list(verify_commands(real_plans, repo.path))
    decisions = [(script, guarded(files=plan.files).bash(script)) for plan, script in commands]
    denied = [(script, decision.reason) for script, decision in decisions if not decision.allow]
    print(f"{len(denied)} of {len(commands)} denied", *denied, sep="\n")
    assert len(commands) > 300
    assert len(denied) < len(commands) / 100
