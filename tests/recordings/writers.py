"""One signal saved in every format."""

import h5py
import nptdms
import numpy as np
import pyuff
import soundfile
from scipy.io import savemat

RATE = 25600


def mat_v73(path, x):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["run/accel"], file["run/Fs"] = x[None] * 1000, [[float(RATE)]]
        file["run/unit"] = np.array([[ord(letter)] for letter in "mg"], np.uint16)
        file["run/unit"].attrs["MATLAB_class"] = np.bytes_("char")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def tdms(path, x):
    properties = {"wf_increment": 1 / RATE, "unit_string": "m/s^2"}
    with nptdms.TdmsWriter(path) as writer:
        for piece in np.array_split(x, max(len(x) // 50000, 3)):
            writer.write_segment([nptdms.ChannelObject("pump", "drive end", piece * 9.80665, properties)])


def uff(path, x):
    record = pyuff.prepare_58(
        binary=0, func_type=1, rsp_node=1, rsp_dir=3, ref_node=0, ref_dir=0, id1="drive end", data=x.astype(float),
        x=np.arange(len(x)) / RATE, abscissa_spacing=1, abscissa_spec_data_type=17, ordinate_spec_data_type=12,
        orddenom_spec_data_type=0, ordinate_axis_units_lab="g",
    )  # fmt: skip
    pyuff.UFF(str(path)).write_sets(record, "overwrite")


WRITERS = {
    "a.wav": lambda path, x: soundfile.write(path, x, RATE, "FLOAT"),
    "struct.MAT": lambda path, x: savemat(path, {"run": {"data": {"accel": x}, "Fs": RATE, "who": "J."}}, False),
    "column.mat": lambda path, x: savemat(path, {"a": x[:, None], "dt": 1 / RATE, "gains": [1, 3, 2]}),
    "v73.mat": mat_v73,
    "timed.npy": lambda path, x: np.save(path, np.c_[np.arange(len(x)) / RATE, x]),
    "fields.npy": lambda path, x: np.save(path, np.rec.fromarrays([np.arange(len(x)) / RATE, x], names="t,a")),
    "a.npz": lambda path, x: np.savez_compressed(path, accel_mg=x * 1000, sample_rate=RATE),
    "a.tdms": tdms,
    "a.uff": uff,
    "a.csv": lambda path, x: path.write_text(f"fs: {RATE}\n" + "\n".join(map(str, x.tolist()))),
}
