"""The scripted model, spoken to directly."""

import contextlib
import http.client
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from seawall.rehearsal.model import ScriptedModel
from seawall.rehearsal.replies import Cut, Failure, Reply, write
from tests.crew.bench import until


def post(model, agent="executor 01-01", session="a", turn=0, more=(), **body):
    exchange = [{"role": "assistant", "content": "Said."}, {"role": "user", "content": "Go on."}]
    messages = [{"role": "user", "content": "The brief."}, *exchange * turn, *more]
    headers = {"X-Seawall-Agent": agent, "X-Claude-Code-Session-Id": session}
    with contextlib.closing(http.client.HTTPConnection(*model.server_address)) as connection:
        data = json.dumps({"model": "m", "messages": messages, **body})
        connection.request("POST", "/v1/messages?beta=true", data, headers)
        response = connection.getresponse()
        data = response.read()
    if response.status != 200:
        return response.status
    block = json.loads(data)["content"][0]
    return block.get("text") or block["input"]


def say(*texts):
    return [Reply(text=text) for text in texts]


def test_the_closest_key_answers_and_the_last_conversation_repeats():
    script = {"executor 01-01": [say("first"), say("second")], "executor": [say("role")], "": [say("anyone")]}
    with ScriptedModel(script) as model:
        assert [post(model, session=session) for session in "abac"] == ["first", "second", "first", "second"]
        assert post(model, "executor 01-02") == "role"
        assert post(model, "merger 01-01") == "anyone"
        assert post(model, "validator 01-01") == {"verdict": "pass"}
        assert post(model, turn=1) == "I have nothing to add."
    assert [request.conversation for request in model.requests[:5]] == [0, 1, 0, 2, 0]


def test_a_passing_fault_takes_no_turn_and_a_lasting_one_never_ends():
    with ScriptedModel({"": [[Failure(529, times=2), *say("one", "two"), Failure(401)]]}) as model:
        assert [post(model, turn=turn) for turn in (0, 0, 0, 1, 2, 2)] == [529, 529, "one", "two", 401, 401]


def test_the_filler_that_a_resume_adds_is_not_a_turn():
    with ScriptedModel({"": [say("one", "two")]}) as model:
        assert post(model, more=[{"role": "assistant", "content": "No response requested."}]) == "one"


def test_a_cut_stream_ends_early():
    with ScriptedModel({"": [[Cut()]]}) as model, pytest.raises(http.client.IncompleteRead) as cut:
        post(model, stream=True)
    assert b"message_start" in cut.value.partial and b"message_stop" not in cut.value.partial


def test_a_reply_that_waits_holds_up_nobody_else():
    go = threading.Event()
    script = {"executor": [[Reply(write("a.txt", "x"), wait=go)]]}
    with ScriptedModel(script) as model, ThreadPoolExecutor() as pool:
        waiting = pool.submit(post, model)
        until(lambda: model.requests)
        assert post(model, "validator 01-02") == {"verdict": "pass"}
        assert not model.requests[0].ended
        go.set()
        assert waiting.result() == {"file_path": "a.txt", "content": "x"}


def test_a_script_that_raises_fails_its_request_and_then_its_author():
    with pytest.raises(ZeroDivisionError), ScriptedModel(lambda request: 1 / 0) as model:
        status = post(model)
    assert status == 400
