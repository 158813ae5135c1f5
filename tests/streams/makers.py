"""Messages as the makers describe them, written without the package's encoders."""

import json
import struct

import numpy as np

SPARKPLUG = "spBv1.0/plant/DDATA/edge/pump"
BIRTH = "spBv1.0/plant/DBIRTH/edge/pump"
SENSEMORE = "lake/device/CA:B8:31:00:00:1A"


def ncd(samples, rate, confidence="100.00%"):
    data = dict(zip("xyz", np.round(samples.astype(float), 5).tolist(), strict=True))
    body = {"time_id": "14:7:31", "odr": f"{rate}Hz", "fft_confidence": confidence, "data": data}
    return json.dumps(body).encode()


def sensemore(samples, rate, time, name="m1", range_g=8, chunk_bytes=1000):
    counts = np.rint(samples * 65536 / (2 * range_g)).astype(int)
    raw = b"".join(struct.pack("<3h", *triplet) for triplet in counts.T.tolist())
    chunks = [raw[at : at + chunk_bytes] for at in range(0, len(raw), chunk_bytes)]
    stat = {"CHUNK_COUNT": len(chunks), "MEASUREMENT_START_UNIXTIME": time, "CALIBRATED_SAMPLINGRATE": rate}
    topics = [f"{SENSEMORE}/measure/{name}/chunk/{index}" for index in reversed(range(len(chunks)))]
    return [
        *zip(topics, chunks, strict=True),
        (f"{SENSEMORE}/measure/{name}/done", json.dumps({"STAT": stat}).encode()),
    ]


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def metric(name=None, alias=None, datatype=None, array=None, integer=None):
    parts = {1: name and name.encode(), 2: alias, 4: datatype, 10: integer, 16: array}
    return field(2, b"".join(field(number, value) for number, value in parts.items() if value is not None))


def sparkplug(time, *metrics):
    return field(1, round(time * 1000)) + b"".join(metrics) + field(3, 1)


def birth(time, rate, alias=7, datatype=30):
    return sparkplug(time, metric("rate", 1, 7, integer=rate), metric("Vibration/X", alias, datatype, bytes(8)))
