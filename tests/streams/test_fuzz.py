from collections import Counter

import pytest

from tests.streams.fuzzing import DECODERS, session


@pytest.mark.parametrize("decoder", DECODERS)
def test_spoilt_messages_are_refused_or_used_and_nothing_else(decoder):
    tally = sum((session(decoder, seed)[0] for seed in range(30)), Counter())
    assert min(tally["refused"], tally["spans"]) > 20


def test_a_vanishing_speed_does_not_turn_negative():
    assert session("speed", 854)[0]["spans"]


@pytest.mark.parametrize(("decoder", "seed"), [("speed", 8298), ("binary", 21387)])
def test_packets_placed_just_before_their_times_prove_to_be_ticks_still_give_spans(decoder, seed):
    assert session(decoder, seed)[0]["spans"]
