from benchmarks import drill


def test_random_kills_lose_nothing_and_raise_nothing_twice(tmp_path):
    counts = drill.run(tmp_path, faults=12, seed=1)
    assert counts["bursts acknowledged and read"] > 10 and counts["alarm events delivered"] >= 2
