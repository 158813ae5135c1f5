"""The generative part of a deep belief network: greedy stacking, then contrastive wake-sleep."""

from collections.abc import Callable

import torch
from torch import Generator, Tensor

from monitor.training.layers import Layer, Rows, batches
from monitor.training.rbm import RBM, sample
from monitor.training.recipe import Curve, Recipe

# Wake-sleep adjusts what stacking has found; at the full rate it undoes it.
_WAKE_SLEEP_RATE_SHARE = 0.1


def pretrain(
    layers: list[Layer], rows: Rows, recipe: Recipe, generator: Generator, on_epoch: Callable[[], None]
) -> tuple[list[Layer], list[Curve]]:
    """Layers to start fine-tuning from. The label weights of the top RBM become the output layer."""
    *hidden, output = layers
    labels = torch.eye(len(output.bias))[rows.labels][:, : None if recipe.labelled_top else 0]
    stack: list[RBM] = []
    curves = []
    data = rows.inputs
    for depth, layer in enumerate(hidden):
        weight, label_units = layer.weight.clone(), labels.shape[1] if layer is hidden[-1] else 0
        if label_units:
            data, weight = torch.cat([data, labels], dim=1), torch.cat([weight, output.weight.T])
        gaussian = depth == 0 and recipe.visible == "gaussian"
        mean = data.mean(dim=0)
        rbm = RBM(weight, mean if gaussian else mean.logit(1e-3), layer.bias.clone(), gaussian, label_units)
        errors = []
        for _ in range(recipe.pretrain_epochs):
            parts = (data[batch] for batch in batches(len(data), recipe.batch, generator))
            error = sum(float((rbm.learn(part, _rate(rbm, recipe), generator) - part).square().sum()) for part in parts)
            errors.append(error / data.numel())
            on_epoch()
        curves.append(Curve(f"RBM {depth + 1}", "reconstruction error", tuple(errors)))
        stack.append(rbm)
        data = rbm.hidden(data)

    belief = BeliefNetwork(stack)
    errors = []
    for _ in range(recipe.wake_sleep_epochs):
        steps = batches(len(data), recipe.batch, generator)
        errors.append(sum(belief.learn(rows.inputs[at], labels[at], recipe, generator) for at in steps) / len(steps))
        on_epoch()
    if errors:
        curves.append(Curve("wake-sleep", "reconstruction error", tuple(errors)))
    return belief.classifier(output), curves


def _rate(rbm: RBM, recipe: Recipe) -> float:
    return recipe.gaussian_rate if rbm.gaussian else recipe.binary_rate


class BeliefNetwork:
    """A stack whose weights below the top RBM are untied: upward ones recognise, downward ones generate."""

    def __init__(self, stack: list[RBM]) -> None:
        *self.down, self.top = stack
        self.up = [RBM(rbm.weight.clone(), rbm.visible_bias, rbm.hidden_bias, rbm.gaussian) for rbm in self.down]

    def learn(self, inputs: Tensor, labels: Tensor, recipe: Recipe, generator: Generator) -> float:
        """One step of contrastive wake-sleep. Returns how far the generated inputs are from the real ones."""
        # Wake: states are recognised from the data, and each downward layer learns to predict the one below.
        misses = []
        below = inputs
        for up, down in zip(self.up, self.down, strict=True):
            above = sample(up.hidden(below), generator)
            misses.append(below - down.visible(above))
            step = _WAKE_SLEEP_RATE_SHARE * _rate(down, recipe) / len(inputs)
            down.weight.addmm_(misses[-1].T, above, alpha=step)
            down.visible_bias.add_(misses[-1].sum(dim=0), alpha=step)
            below = above

        # Contrastive: the dream starts at the top RBM's reconstruction of the data, not at its equilibrium.
        rate = _WAKE_SLEEP_RATE_SHARE * _rate(self.top, recipe)
        dream = self.top.learn(torch.cat([below, labels], dim=1), rate, generator)[:, : below.shape[1]]
        misses.append(below - dream)

        # Sleep: states are generated from the top, and each upward layer learns to recognise their cause.
        for up, down in zip(self.up[::-1], self.down[::-1], strict=True):
            above = sample(dream, generator)
            dream = down.visible(above)
            miss = above - up.hidden(dream)
            step = _WAKE_SLEEP_RATE_SHARE * _rate(up, recipe) / len(inputs)
            up.weight.addmm_(dream.T, miss, alpha=step)
            up.hidden_bias.add_(miss.sum(dim=0), alpha=step)
        return float(misses[0].square().mean())

    def classifier(self, output: Layer) -> list[Layer]:
        """The upward path, under `output` if the top RBM has no labels of its own."""
        top, inputs = self.top, len(self.top.weight) - self.top.labels
        bias = top.hidden_bias
        if top.labels:
            label_weight = top.weight[inputs:]
            bias = bias + label_weight.mean(dim=0)  # the label is unknown now: every class is as likely
            output = Layer(label_weight.T, top.visible_bias[inputs:])
        return [*(Layer(rbm.weight, rbm.hidden_bias) for rbm in self.up), Layer(top.weight[:inputs], bias), output]
