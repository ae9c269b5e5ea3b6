from dataclasses import replace

from helpers import film, visits

from doorstep.delivery.judge import Judge


def test_a_speck_that_changes_nothing_costs_no_run_of_the_action_network(model):
    def flake(image, time_s):
        if 2 < time_s < 5:
            image[round(40 * time_s) - 60 :, 150:160][:10] = 250

    (footage,) = visits(film(10, flake))
    (verdict,) = Judge(replace(model, action=None)).verdicts(footage)
    assert verdict.label(model.card.uncertainty_threshold) == "other"
