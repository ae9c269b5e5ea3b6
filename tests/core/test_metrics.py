import numpy as np
import pytest

from doorstep.core.metrics import Counts, average_precision, calibration_error


def test_average_precision_of_a_worked_example():
    assert average_precision(np.array([0.9, 0.8, 0.7, 0.1]), np.array([1, 0, 1, 0], bool)) == pytest.approx(5 / 6)


def test_tied_scores_earn_nothing_from_their_order():
    assert average_precision(np.zeros(4), np.array([1, 0, 0, 0], bool)) == 0.25


def test_f1_is_undefined_with_nothing_to_count():
    assert Counts(0, 0, 0).f1 is None
    assert Counts(3, 1, 1).f1 == 0.75


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    assert calibration_error(np.array([1, 1, 0.5, 0.5]), np.array([1, 0, 1, 0])) == 0.25
