"""The EEMD paper's pipeline as one would first write it, from PyEMD and torch, at the shipped model's settings.

It does less than the daemon: no messages, no general model, no baseline and no store.
"""

import time
from itertools import pairwise

import numpy as np

from benchmarks.table.row import vibration
from monitor.diagnosis.model_file import load_model
from monitor.dsp.statistics import statistics
from monitor.shipped import find_model

MODEL = "cwru-eemd-gbdbn"


def seconds_for_a_second() -> float:
    """CPU time of one core, for every window of one second of signal."""
    import torch
    from PyEMD import EEMD

    torch.set_num_threads(1)
    model = load_model(find_model(MODEL))
    settings, sizes = model.settings, model.network.sizes
    hidden = [part for pair in pairwise(sizes[:-1]) for part in (torch.nn.Linear(*pair), torch.nn.Sigmoid())]
    network = torch.nn.Sequential(*hidden, torch.nn.Linear(*sizes[-2:]), torch.nn.Softmax(-1))
    windows = vibration(1, model.rate).astype(float).reshape(-1, model.window)

    started = time.process_time()
    for window in windows:
        # PyEMD scales its noise by the range, and repeats it when run in parallel.
        width = settings["noise"] * window.std() / np.ptp(window)
        eemd = EEMD(settings["trials"], width, parallel=False, FIXE=settings["sifts"])
        found = eemd.eemd(window, max_imf=settings["imfs"])[: settings["imfs"]]
        imfs = np.pad(found, ((0, settings["imfs"] - len(found)), (0, 0)))
        with torch.no_grad():
            network(torch.tensor(statistics(imfs, settings["statistics"]).ravel(), dtype=torch.float32))
    return time.process_time() - started
