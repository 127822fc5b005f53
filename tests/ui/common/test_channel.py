import asyncio
import gc
import json

import numpy as np
import pytest

from pmfviz.errors import InputError
from pmfviz.ui.common.channel import MAX_MESSAGE, Offers, channel_route, reply_to
from pmfviz.ui.common.chrome import Line
from pmfviz.ui.common.gestures import Frame, Live, Slider

MOVE = {"action": "move", "what": "dot", "index": 1, "at": [0.5, 2], "reach": 0}


def visitor(name):
    def preview(gesture):
        if gesture.at[0] < 0:
            raise InputError("Not there.")
        return Frame(lines={"words": [Line(name, f"{gesture.index} {gesture.at[1]}")]})

    offers = Offers()
    offers.rows["row"] = Live(
        preview,
        {"dot": np.zeros((2, 2))},
        sliders=[Slider("s", 0, 0, 1)],
        slide=lambda value: Frame({"row": [{"data": [value]}]}),
    )
    return offers


def message(token, kind="drag", content=MOVE, key="row"):
    return json.dumps({"token": token, "key": key, "kind": kind, "content": content})


def test_each_token_reaches_its_own_visitor_alone():
    visitors = {name: visitor(name) for name in ("first", "second")}
    for name, offers in visitors.items():
        (line,) = json.loads(reply_to(message(offers.token)))["lines"]["words"]
        assert (line["strong"], line["text"]) == (name, "1 2.0")


def test_nothing_outlives_its_session_or_its_page():
    offers = visitor("a")
    for reply_is_null in (False, True):
        offers.start_run()
        assert (reply_to(message(offers.token)) == "null") == reply_is_null
    token = visitor("b").token
    gc.collect()
    assert reply_to(message(token)) == "null"


def test_a_slider_is_followed_within_its_range():
    offers = visitor("a")
    assert json.loads(reply_to(message(offers.token, "slide", [0.5])))["figures"]["row"] == [
        {"data": [0.5]}
    ]
    for content in ([1.5], [], [0, 0], ["x"], [float("nan")], None):
        assert reply_to(message(offers.token, "slide", content)) == "null"


@pytest.mark.parametrize(
    "wrong",
    [
        {"index": 2},
        {"index": -1},
        {"what": "x"},
        {"action": "delete"},
        {"at": [1]},
        {"at": [-1, 0]},
        {"at": [None, 0]},
    ],
)
def test_a_gesture_that_is_not_on_offer_gets_null(wrong):
    offers = visitor("a")
    assert reply_to(message(offers.token, content=MOVE | wrong)) == "null"


@pytest.mark.parametrize("text", ["{", "[]", "7", "{}", '{"token": []}', "[" * 4000])
def test_a_malformed_message_gets_null(text):
    assert reply_to(text) == "null"


@pytest.mark.parametrize("last", [{"text": "0" * (MAX_MESSAGE + 1)}, {"bytes": b"0"}])
def test_the_socket_answers_in_order_and_closes_on_a_message_past_its_bounds(last):
    offers, sent = visitor("a"), []
    texts = [{"text": "{}"}, {"text": message(offers.token)}, last]
    incoming = [{"type": "websocket.connect"}, *({"type": "websocket.receive"} | t for t in texts)]

    async def receive():
        return incoming.pop(0)

    async def send(reply):
        sent.append(reply)

    asyncio.run(channel_route().app({"type": "websocket"}, receive, send))
    _, first, second, closing = sent
    assert (first["text"], closing["code"]) == ("null", 1009)
    assert json.loads(second["text"])["lines"]
