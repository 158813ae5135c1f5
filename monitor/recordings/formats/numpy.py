"""NumPy's NPY and NPZ files. Pickled objects are never loaded."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from monitor.errors import BadInput
from monitor.recordings.capture import take_speed_and_notes
from monitor.recordings.contents import Contents, check_loaded_size
from monitor.recordings.options import ReadOptions
from monitor.recordings.variables import Variable, contents_of


class _OnDisk:
    """Maps the file anew for each piece, so that pages already read do not stay in the process."""

    def __init__(self, path: Path, field: str = "") -> None:
        self._path, self._field = path, field
        self.shape, self.dtype = self._mapped().shape, self._mapped().dtype

    def _mapped(self) -> NDArray:
        array = np.load(self._path, mmap_mode="r")
        return array[self._field] if self._field else array

    def __getitem__(self, where: Any) -> NDArray:
        return np.array(self._mapped()[where])


def read(path: Path, options: ReadOptions) -> Contents:
    with path.open("rb") as file:
        magic = file.read(6)
    if magic == np.lib.format.MAGIC_PREFIX:
        fields = _OnDisk(path).dtype.names or ("",)
        return contents_of({field: Variable(_OnDisk(path, field)) for field in fields}, options)
    if not magic.startswith(b"PK"):
        raise BadInput("it is not a NumPy file. Write it with numpy.save or numpy.savez.")
    arrays = {}
    with np.load(path) as archive:
        check_loaded_size(sum(member.file_size for member in archive.zip.infolist()))
        for name in archive:
            with suppress(ValueError):  # a pickled object beside the samples
                arrays[name] = np.asarray(archive[name])
    speed, notes = take_speed_and_notes(arrays)
    contents = contents_of({name: Variable(array) for name, array in arrays.items()}, options)
    return replace(contents, facts=replace(contents.facts, speed=speed or contents.facts.speed), notes=notes)
