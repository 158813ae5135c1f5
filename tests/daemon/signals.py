"""Simulated bursts, for tests of the daemon's plumbing."""

from functools import cache

from monitor.recordings.simulator import Damage, Machine, simulate

BURST = {"mode": "burst"}


@cache
def signal(severity=0.0, seconds=3, seed=0, gain=1.0):
    damage = Damage("outer_race", severity) if severity else None
    return gain * simulate(Machine(seed=3, rpm=1750), seconds, 12000, damage=damage, seed=seed)


def send_burst(peer, time, severity=0.0, gain=1.0, **options):
    peer.send(signal(severity, seed=int(time) % 7, gain=gain), time, block=10**6, **options)
