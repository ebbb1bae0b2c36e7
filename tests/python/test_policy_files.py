"""Policy files that were written with NumPy, and not by this package."""

import io

import numpy as np
import pytest

from asteroids_rl import Agent, Policy


def rewritten(policy, convert, folder):
    policy.save(folder / "policy.npz")
    with np.load(folder / "policy.npz") as old:
        arrays = {key: old[key] if key == "settings" else convert(old[key]) for key in old}
    file = io.BytesIO()
    np.savez(file, **arrays)
    return Policy.from_bytes(file.getvalue())


def convolutional():
    rng = np.random.default_rng(0)
    layers = [
        (rng.normal(size=(14, 14, 4, 3)) / 100, rng.normal(size=3)),
        (rng.normal(size=(3 * 3 * 3, 14)), rng.normal(size=14)),
    ]
    return Policy.from_layers(layers, obs_type="pixels", screen_size=16)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["<f4", ">f4", "<f8", ">f8"])
def test_any_float_layout_plays_as_its_float32_twin(tmp_path, dtype, order):
    for policy in (Policy.load("pretrained"), convolutional()):
        twin = rewritten(policy, lambda array: array.astype(dtype, order=order), tmp_path)
        ours, theirs = (Agent(it).record(1, max_ticks=300) for it in (twin, policy))
    assert ours.diff(theirs) is None


@pytest.mark.parametrize(
    ("convert", "cause"),
    [
        (lambda array: array.astype("<i4"), "must be float32 or float64, not '<i4'"),
        (lambda array: array.astype("<f8") * 1e300, "beyond float32"),
    ],
)
def test_weights_that_float32_cannot_stand_for_are_refused(tmp_path, convert, cause):
    with pytest.raises(ValueError, match=cause):
        rewritten(Policy.load("pretrained"), convert, tmp_path)
