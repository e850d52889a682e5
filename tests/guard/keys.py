"""Fake keys of the right shapes, made at run time so that no scanner finds one in this repository."""

import random
import string

_MIXED = string.ascii_letters + string.digits


def noise(length, alphabet=_MIXED, seed=7):
    return "".join(random.Random(seed + length).choices(alphabet, k=length))


ANTHROPIC = "sk-" + "ant-api03-" + noise(93)
GITHUB = "gh" + "p_" + noise(36)
AWS = "AK" + "IA" + noise(16, string.ascii_uppercase + "234567")
_EDGE = "-----{} RSA PRIVATE" + " KEY-----"
PRIVATE = "\n".join([_EDGE.format("BEGIN"), *(noise(64, seed=n) for n in range(12)), _EDGE.format("END")])
WELL_KNOWN = [
    ANTHROPIC,
    GITHUB,
    AWS,
    PRIVATE,
    PRIVATE.replace("\n", "\\n"),
    PRIVATE.replace("\n", "\r\n    "),
    "sk-" + "proj-" + noise(80),
    "github" + "_pat_" + noise(82),
    "gl" + "pat-" + noise(20),
    "AI" + "za" + noise(35),
    "xo" + "xb-" + noise(12, string.digits) + "-" + noise(24),
    "sk" + "_live_" + noise(24),
    "np" + "m_" + noise(36),
    "h" + "f_" + noise(34),
]
