"""A pytest plugin that builds the kernel of 16 lanes on any processor, with its two AVX-512 instructions imitated."""

from functools import partial
from unittest.mock import patch

import numba
from llvmlite.ir import IntType

numba.njit(lambda: 0)()  # so that numba has settled on the real processor
with patch("numba.core.codegen.get_host_cpu_features", lambda: "+avx512f"):
    from monitor.dsp import eemd_vectors as vectors

_INT, _real_call = IntType(32), vectors._call


def _compressed(builder, vector, rest, flags):
    lanes, count = [_INT(lane) for lane in range(16)], _INT(0)
    for lane in lanes:
        chosen = builder.extract_element(flags, lane)
        rest = builder.select(chosen, builder.insert_element(rest, builder.extract_element(vector, lane), count), rest)
        count = builder.add(count, builder.zext(chosen, _INT))
    return rest


def _call(builder, name, result, *values):
    if name == "llvm.x86.avx512.mask.compress.v16f32":
        return _compressed(builder, *values)
    if name == "llvm.x86.avx512.permvar.sf.512":
        lanes = builder.and_(values[1], vectors._INTS([15] * 16))
        return vectors._lane_by_lane(builder, lanes, partial(builder.extract_element, values[0]))
    return _real_call(builder, name, result, *values)


vectors._call = _call


def pytest_sessionstart():
    from monitor.dsp.eemd_sifting import LANES

    assert LANES == 16
