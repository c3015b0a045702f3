import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoresearch_nb.offline.quantities import find_period, find_quantities, setting_quantity, spell

UNITS = {
    "ms": ("time", 1e-3), "seconds": ("time", 1), "min": ("time", 60), "hours": ("time", 3600),
    "days": ("time", 86400), "bytes": ("size", 1), "KB": ("size", 2**10), "GB": ("size", 2**30),
}  # fmt: skip
UNIT = st.sampled_from(list(UNITS))
NUMBER = st.integers(1, 10**7)
AT_MOST = ["at most", "up to", "within", "under", "no more than", "less than"]
AT_LEAST = ["at least", "over", "more than", "no less than", "a minimum of"]
PIECES = [
    *"0 1 7 404 1,000 2.5 . , - – / % $ ` k M s m ms GB per a and to between twice two SIX fıve ſix every daily ٣ ²".split(),
    *("at most", "not", "or more", "second", "DAİLY", "9" * 400, "9" * 5000, " ", " ", " ", " "),
]
SOUP = st.lists(st.sampled_from(PIECES), max_size=10).flatmap(
    lambda words: st.sampled_from(["".join(words), " ".join(words)])
)


def only(text):
    (quantity,) = find_quantities(text)
    return quantity


@given(NUMBER, st.sampled_from(["{}", "{:,}", "{}.0"]), UNIT, st.sampled_from(["", *AT_MOST, *AT_LEAST]))
def test_a_stated_amount_is_read_with_its_unit_and_its_bound(number, form, unit, bound):
    quantity = only(f"It takes {bound} {form.format(number)} {unit}.".replace("  ", " "))
    dimension, size = UNITS[unit]
    low, high = -math.inf if bound in AT_MOST else number * size, math.inf if bound in AT_LEAST else number * size
    assert (quantity.dimension, quantity.low, quantity.high) == (dimension, pytest.approx(low), pytest.approx(high))


@given(NUMBER, NUMBER, UNIT)
def test_a_floor_and_a_ceiling_clash_only_if_the_floor_is_higher(floor, ceiling, unit):
    least, most = only(f"at least {floor} {unit}"), only(f"at most {ceiling} {unit}")
    assert least.overlaps(most) == most.overlaps(least)
    assert least.overlaps(most) or floor > ceiling
    assert not least.overlaps(most) or floor <= 1.12 * ceiling


@given(NUMBER, UNIT)
def test_an_amount_that_is_spelt_reads_back(number, unit):
    dimension, size = UNITS[unit]
    quantity = only(spell(number * size, dimension))
    assert (quantity.dimension, quantity.value) == (
        dimension,
        pytest.approx(number * size, rel=0.1 if dimension == "size" else 1e-5),
    )


@settings(max_examples=1000)
@given(SOUP | st.text())
def test_any_text_gives_ordered_intervals_in_their_own_places(text):
    found = find_quantities(text)
    places = [place for quantity in found for place in quantity.span]
    assert places == sorted(places)
    for quantity in filter(None, [*found, find_period(text)]):
        assert quantity.low <= quantity.high
        assert math.isfinite(quantity.value)
        assert quantity.overlaps(quantity)


@settings(max_examples=500)
@given(
    st.sampled_from(["TIMEOUT", "max_size", "calls_per_minute", "LIMIT"]),
    st.lists(
        st.sampled_from([*"0 9 999 -1 . e99 e-99 * ** << -1 s m ( ) time.Second".split(), "*9e99" * 4]), max_size=8
    ),
)
def test_any_setting_is_a_finite_amount_or_none(name, pieces):
    quantity = setting_quantity(name, "".join(pieces))
    assert quantity is None or math.isfinite(quantity.value)
