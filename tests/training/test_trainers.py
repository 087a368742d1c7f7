"""The training loop that every trainer shares."""

import pytest
import torch

import scube
from scube_training.runs import Schedule, load_checkpoint, train


def fit_line(run, fail_at=None, validate=None, steps=12):
    torch.manual_seed(0)
    network, calls = torch.nn.Linear(2, 1), []

    def loss():
        calls.append(None)
        if len(calls) == fail_at:
            raise KeyboardInterrupt
        return (network(torch.randn(4, 2)) - 1).square().mean()

    optimizer = torch.optim.Adam(network.parameters(), 0.1)
    schedule = Schedule(steps=steps, check_every=2, patience=2)
    train(network, optimizer, loss, schedule, run, {"kind": "line"}, validate)
    return network.weight.tolist(), len(calls)


def test_a_resumed_run_equals_an_unbroken_one(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        fit_line(tmp_path / "broken", fail_at=8)
    assert fit_line(tmp_path / "broken") == (fit_line(tmp_path / "whole")[0], 6)
    with pytest.raises(scube.InputError, match="other steps"):
        fit_line(tmp_path / "broken", steps=20)


def test_training_stops_early_and_keeps_the_best(tmp_path):
    assert fit_line(tmp_path, validate=iter([0.1, 0.5, 0.4, 0.3]).__next__)[1] == 8
    assert load_checkpoint(tmp_path, "line")["metric"] == 0.5
