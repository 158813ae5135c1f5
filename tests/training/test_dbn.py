from dataclasses import replace

import numpy as np
import pytest
import torch

from monitor.training.calibration import calibrated, calibration_error
from monitor.training.dbn import train_dbn
from monitor.training.layers import Layer
from monitor.training.recipe import Recipe

QUICK = Recipe(hidden=(24, 16), pretrain_epochs=8, wake_sleep_epochs=2, epochs=30, batch=32)


def blobs(rows, seed, spread=1.0):
    """Four classes, with features on unlike scales and one that is constant."""
    centres, generator = np.random.default_rng(0).normal(size=(4, 12)) * 1.5, np.random.default_rng(seed)
    labels = np.arange(rows) % 4
    features = (centres[labels] + spread * generator.normal(size=(rows, 12))) * np.logspace(-3, 3, 12) + 5
    return np.column_stack([features, np.full(rows, 0.1)]), labels


def accuracy(network):
    features, labels = blobs(400, 9)
    return (network.probabilities(features).argmax(axis=1) == labels).mean()


@pytest.mark.parametrize(
    "recipe",
    [
        QUICK,
        QUICK.back_propagation(),
        replace(QUICK, epochs=60).binary(),
        replace(QUICK, optimiser="cg", labelled_top=False),
        replace(QUICK, hidden=(16,), optimiser="adam", learning_rate=0.01, input_noise=0.1),
    ],
    ids=["gbdbn", "bp", "binary", "conjugate gradient", "one layer"],
)
def test_every_kind_of_network_learns(recipe):
    assert accuracy(train_dbn(*blobs(240, 1), recipe).network) > 0.95


def test_the_labelled_top_layer_classifies_before_any_fine_tuning():
    untuned = replace(QUICK, pretrain_epochs=40, epochs=1, learning_rate=0)
    assert accuracy(train_dbn(*blobs(240, 1), untuned).network) > 0.9
    assert accuracy(train_dbn(*blobs(240, 1), replace(untuned, labelled_top=False)).network) < 0.6


def test_one_seed_gives_one_network_whatever_is_validated_on():
    def weights(seed, **more):
        return train_dbn(*blobs(80, 1), QUICK, seed=seed, **more).network.weights[0]

    np.testing.assert_array_equal(weights(3), weights(3, validation=blobs(40, 2)))
    assert not np.array_equal(weights(3), weights(4))


def test_numpy_inference_gives_the_loss_that_torch_reported():
    features, labels = blobs(200, 2, spread=2)
    fit = train_dbn(*blobs(120, 1, spread=2), QUICK, validation=(features, labels))
    reported = next(curve for curve in fit.curves if curve.measure == "validation loss").values
    probabilities = replace(fit.network, temperature=1.0).probabilities(features)
    assert len(reported) == QUICK.epochs
    assert -np.log(probabilities[np.arange(200), labels]).mean() == pytest.approx(reported[-1], rel=1e-4)


def test_row_weights_move_the_boundary():
    features, labels = blobs(240, 1, spread=4)
    network = train_dbn(features, labels, QUICK, weights=np.where(labels == 2, 30.0, 1.0)).network
    assert (network.probabilities(blobs(400, 9, spread=4)[0]).argmax(axis=1) == 2).mean() > 0.4


def test_a_search_supplies_the_weights_that_training_starts_from():
    def search(layers, rows):
        return [Layer(torch.full_like(weight, 0.25), bias) for weight, bias in layers]

    frozen = replace(QUICK, gaussian_rate=0, binary_rate=0, epochs=1, learning_rate=0)
    network = train_dbn(*blobs(40, 1), frozen, before_pretraining=search).network
    assert all((weight == 0.25).all() for weight in network.weights)


def test_an_overfitted_network_is_calibrated():
    overfit = replace(QUICK, optimiser="cg", epochs=150, weight_decay=0)
    network = train_dbn(*blobs(120, 1, spread=3), overfit).network
    features, labels = blobs(4000, 3, spread=3)
    assert calibration_error(network.probabilities(features), labels) > 0.15
    assert calibration_error(calibrated(network, *blobs(400, 2, spread=3)).probabilities(features), labels) < 0.08


def test_a_few_easy_validation_rows_do_not_make_a_network_certain():
    validation = blobs(8, 2, spread=0.1)
    network = train_dbn(*blobs(120, 1), QUICK, validation=validation).network
    assert 0.8 < network.probabilities(validation[0]).max(axis=1).mean() < 0.95
