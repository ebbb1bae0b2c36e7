"""The learning rate's schedule, as a share of its peak."""

FINAL_SCALE = 0.02
WARMUP = 0.25
"""The share of a resumed run over which its rate may rise."""


def rate_scale(done: float, earlier: float, previous_scale: float) -> float:
    """Linear decay over the whole of training, as if it were one run.

    ``done`` goes from 0 to 1 over this run, and ``earlier`` is the length of the training before
    it, in the same unit. Muon's steps do not shrink with the gradient, so a rate back at its peak
    would wreck a trained policy in seconds, and a short run could not make that good.
    """
    decayed = 1 - (1 - FINAL_SCALE) * ((earlier + min(done, 1)) / (earlier + 1))
    if done >= WARMUP or decayed <= previous_scale:
        return decayed
    return previous_scale + (decayed - previous_scale) * done / WARMUP
