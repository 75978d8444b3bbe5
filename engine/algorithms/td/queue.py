"""A priority queue for kernels. numba's heapq would allocate, and could not raise a priority."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints


class Queue(NamedTuple):
    heap: Ints  # the first `size[0]` are in use
    size: Ints
    place: Ints  # by item: where it is in the heap, if its priority is above 0
    priority: Floats  # by item


def new_queue(items: int) -> Queue:
    return Queue(np.zeros(items, np.int32), np.zeros(1, np.int64), np.zeros(items, np.int32), np.zeros(items))


def offer(queue: Queue, item: int, priority: float) -> None:
    """An item that is there already keeps the higher of its priorities."""
    if priority <= queue.priority[item]:
        return
    if queue.priority[item] == 0:
        queue.place[item] = queue.size[0]
        queue.size[0] += 1
    queue.priority[item] = priority
    place = int(queue.place[item])
    while place and queue.priority[queue.heap[(place - 1) // 2]] < priority:
        _put(queue, queue.heap[(place - 1) // 2], place)
        place = (place - 1) // 2
    _put(queue, item, place)


def take_first(queue: Queue) -> int:
    first = int(queue.heap[0])
    queue.size[0] -= 1
    size = queue.size[0]
    item = queue.heap[size]
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += child + 1 < size and queue.priority[queue.heap[child + 1]] > queue.priority[queue.heap[child]]
        if queue.priority[queue.heap[child]] <= queue.priority[item]:
            break
        _put(queue, queue.heap[child], place)
        place = child
    _put(queue, item, place)
    queue.priority[first] = 0.0
    return first


def _put(queue: Queue, item: int, place: int) -> None:
    queue.heap[place] = item
    queue.place[item] = place
