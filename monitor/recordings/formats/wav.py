"""WAV and FLAC. Whole-number samples are shares of full scale; floating-point samples are taken as they are."""

from functools import partial
from pathlib import Path

import soundfile
from numpy.typing import NDArray

from monitor.recordings.contents import Channel, Contents
from monitor.recordings.options import ReadOptions


def read(path: Path, options: ReadOptions) -> Contents:
    info = soundfile.info(path)
    unit = "" if info.subtype in ("FLOAT", "DOUBLE") else "full scale"

    def piece(index: int, start: int, stop: int) -> NDArray:
        return soundfile.read(path, start=start, stop=stop, always_2d=True)[0][:, index]

    return Contents(
        tuple(Channel("", info.frames, partial(piece, i), unit, info.samplerate) for i in range(info.channels))
    )
