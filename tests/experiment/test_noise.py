import itertools
import random

import pytest

from autoresearch_nb.experiment.comparison import Rules, Sample, compare
from autoresearch_nb.experiment.gain import measured_gain
from autoresearch_nb.experiment.noise import READINGS, Noise, plain, steadying_advice
from autoresearch_nb.experiment.simulation import decide, simulate
from benchmarks import load

QUIET = [-100, -101, -99, -100.5, -99.5, -100]


@pytest.mark.parametrize(
    ("trouble", "false_keeps", "found", "readings"),
    [
        ({}, 0.5, 0.9, 2.5),
        ({"drift": 0.02}, 1, 0.85, 3.5),
        ({"drift": -0.02}, 1, 0.85, 3.5),
        ({"strays": 0.05}, 1, 0.85, 3.5),
    ],
)
def test_noise_is_not_progress(trouble, false_keeps, found, readings):
    rates = simulate(READINGS, 6, runs=50, **trouble)
    assert rates.false_keeps <= false_keeps
    assert rates.found >= found
    assert rates.readings <= readings


@pytest.mark.parametrize("shape", [load.steps, load.ramps])
def test_a_fifth_of_the_time_is_found_while_the_load_doubles_and_halves(shape):
    rates = load.under_load(shape, 0.08, runs=15, seed=7)
    assert rates.false_keeps <= 0.5
    assert rates.found >= 0.9
    assert rates.covered >= 0.8


def judge(baseline, candidate, incumbent=None, time=0, **rules):
    """Each side's readings repeat for as long as they are asked for."""
    readings, asked = {"candidate": itertools.cycle(candidate), "incumbent": itertools.cycle(incumbent or baseline)}, []

    def read(side):
        asked.append(side)
        return Sample(next(readings[side]), time)

    return decide(compare(Noise.of(baseline), Rules(**rules)), read), asked


def test_a_deterministic_metric_costs_one_reading():
    verdicts = [judge([5, 5, 5], [value]) for value in (5.001, 5, 4)]
    assert [(verdict.outcome, len(asked)) for verdict, asked in verdicts] == [("better", 1), ("same", 1), ("worse", 1)]


def test_rounding_is_no_gain_but_one_more_of_a_huge_count_is():
    assert judge([0.3] * 3, [0.1 + 0.2])[0].outcome == "same"
    assert judge([1e15] * 3, [1e15 + 1])[0].outcome == "better"


@pytest.mark.parametrize("baseline", [[-0.9700, -0.9704] * 3, [-0.9704, -0.9700] * 3, [-0.9700, -0.9704, -0.9700]])
def test_a_gain_inside_the_spread_of_the_baseline_is_not_kept(baseline):
    assert judge(baseline, [-0.9699])[0].outcome in ("same", "undecided")


def test_noise_comes_from_repeats_and_not_from_the_gap_between_experiments():
    verdict, _ = judge([-100, -101, -99], [-60])
    assert verdict.is_better
    assert verdict.promoted().sigma < 1.5


@pytest.mark.parametrize("cap", [1, 2, 3, 5, 13])
@pytest.mark.parametrize("candidate", [[4], [-20], [2, 30, -9]])
def test_the_cap_holds(cap, candidate):
    assert len(judge([1, 2, 3], candidate, readings=cap)[1]) <= cap


@pytest.mark.parametrize(
    ("busy", "share", "outcome"), [(2, 0.6, "better"), (2, 1, "same"), (0.5, 1, "same"), (0.5, 1.3, "worse")]
)
def test_a_change_of_load_is_neither_a_gain_nor_a_loss(busy, share, outcome):
    now = [busy * value for value in QUIET]
    verdict, _ = judge(QUIET, [share * value for value in now], now)
    assert (verdict.outcome, verdict.noise.has_drifted) == (outcome, True)


@pytest.mark.parametrize("why", [{"time": 600}, {"is_timed": True}])
def test_load_that_just_hides_a_gain_is_seen_through(why):
    assert judge(QUIET, QUIET, [1.25 * value for value in QUIET], **why)[0].is_better


def test_more_readings_find_a_gain_of_one_standard_deviation():
    chance = random.Random(1)

    def is_found(readings):
        noise = Noise.of([chance.gauss(1000) for _ in range(6)])
        test = compare(noise, Rules(readings))
        return decide(test, lambda side: Sample(chance.gauss(1000) + (side == "candidate"))).is_better

    assert sum(is_found(13) for _ in range(10)) <= 4
    assert sum(is_found(200) for _ in range(10)) >= 8


def test_the_final_gain_is_a_ratio_to_the_first_baseline_though_the_load_jumps():
    pairs = [(200, 121), (202, 119), (199, 240), (404, 242), (398, 238)]
    gain = measured_gain(Noise.of(QUIET), [-value for value in QUIET], pairs, -1)
    assert gain.baseline == 100
    assert abs(gain.amount - 40) < gain.margin < 3


def test_advice_is_for_readings_that_vary_much():
    assert "from 80 to 130" in steadying_advice([100, 80, 130])[0]
    assert steadying_advice(QUIET) == steadying_advice([0, 0]) == []


def test_numbers_are_written_out():
    assert [plain(104.2, 2), plain(123456), plain(0.012345)] == ["100", "123000", "0.0123"]
