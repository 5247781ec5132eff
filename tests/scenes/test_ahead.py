import itertools

import pytest
from passerby.scenes.ahead import ahead


@pytest.mark.parametrize("depth", [0, 3])
def test_items_and_then_the_error_come_in_order(depth):
    def failing():
        yield from (1, None, 3)
        raise KeyError

    items = ahead(failing(), depth)
    assert [next(items) for _ in range(3)] == [1, None, 3]
    with pytest.raises(KeyError):
        next(items)


def test_it_runs_no_further_ahead_than_asked():
    counter = itertools.count()
    items = ahead(counter, depth=2)
    assert next(items) == 0
    items.close()
    assert next(counter) <= 3
