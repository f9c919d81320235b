import numpy as np

from tests.stream.scenes import A
from tests.traffic import LAT, LON, START, sail
from wakeline.producers import messages as message_checks
from wakeline.producers.messages import Tally


def during(ship, first_minute=20, last_minute=45):
    return (ship["time"] >= START + first_minute * 60) & (ship["time"] < START + last_minute * 60)


def fleet(count, *, apart=0.03, knots=10, every=20, minutes=120):
    return [
        sail(A + n, [(minutes, knots, 90)], lon=LON + apart * n, start=START + n % 60, every=every)
        for n in range(count)
    ]


def spoofed(ships, north=0.25, radius=0.002, **span):
    for number, ship in enumerate(ships):
        rows = during(ship, **span)
        angles = (ship["time"][rows] * 1e-4 / radius + number) % (2 * np.pi)
        ship["lat"][rows], ship["lon"][rows] = LAT + north + radius * np.cos(angles), LON + 2 * radius * np.sin(angles)
        ship["sog"][rows], ship["cog"][rows] = 21, np.round(np.degrees(angles) + 90) % 360
    return ships


def jammed(ships, **span):
    for ship in ships:
        ship["lat"][during(ship, **span)] = 91
    return [message_checks.checked(ship, Tally()) for ship in ships]
