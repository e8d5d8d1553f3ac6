"""Replaying GPU kernels as one CUDA graph, since launching them costs more than their work."""

from collections import OrderedDict
from collections.abc import Callable
from threading import Lock
from typing import Any, NamedTuple

import torch
from torch import Tensor

_MOST_GRAPHS = 16
_MOST_ROWS = 128
"""A larger batch keeps the GPU busy by itself, and its graph would hold much memory."""


class _Capture(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: list[Any]
    output: Tensor


class Graphed:
    """Calls `function`, which must neither read a tensor on the host nor change its arguments.

    Arguments are tensors or hashable constants, and the first is a batch. Shapes that come a second
    time are captured. On a processor this is a plain call.
    """

    def __init__(self, function: Callable[..., Tensor]) -> None:
        self._function, self._lock = function, Lock()
        self._captures: OrderedDict[tuple[Any, ...], _Capture | None] = OrderedDict()

    @torch.no_grad()
    def __call__(self, *arguments: Any) -> Tensor:
        if not arguments[0].is_cuda or len(arguments[0]) > _MOST_ROWS:
            return self._function(*arguments)
        key = tuple(each.shape if isinstance(each, Tensor) else each for each in arguments)
        with self._lock:
            if key not in self._captures:
                self._captures[key] = None
                if len(self._captures) > _MOST_GRAPHS:
                    self._captures.popitem(last=False)
                return self._function(*arguments)
            self._captures.move_to_end(key)
            capture = self._captures[key] = self._captures[key] or self._captured(arguments)
            for place, each in zip(capture.inputs, arguments, strict=True):
                if isinstance(each, Tensor):
                    place.copy_(each)
            capture.graph.replay()
            return capture.output.clone()

    def _captured(self, arguments: tuple[Any, ...]) -> _Capture:
        inputs = [each.clone() if isinstance(each, Tensor) else each for each in arguments]
        graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        # `torch.cuda.graph` would also empty the allocator's cache, which takes longer than a clip.
        with torch.cuda.stream(stream):
            torch.cuda.current_blas_handle()  # A new thread's cannot be made during a capture.
            graph.capture_begin(capture_error_mode="thread_local")
            try:
                output = self._function(*inputs)
            finally:
                graph.capture_end()
        torch.cuda.current_stream().wait_stream(stream)
        return _Capture(graph, inputs, output)
