from pathlib import Path


def project_kind(root: Path) -> str:
    return "other"
