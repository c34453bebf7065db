"""The shared training loop, checkpoints and text encoder."""

import pickle

import pytest

from kgctl.errors import InputError, KgctlError

torch = pytest.importorskip("torch")

from kgctl.models import checkpoints  # noqa: E402
from kgctl.models.checkpoints import load_checkpoint, save_checkpoint  # noqa: E402
from kgctl.models.training import Schedule, fit  # noqa: E402

POINTS = [x / 10 for x in range(-10, 10)]
SCHEDULE = Schedule(epochs=6, batch_size=8, learning_rate=0.05)


def build():
    return torch.nn.Sequential(torch.nn.Linear(1, 8), torch.nn.Dropout(0.1), torch.nn.Linear(8, 1))


def loss(model, batch):
    x = torch.tensor(batch, device=model[0].weight.device)[:, None]
    return (model(x) - 3 * x).square().mean()


def weights(model):
    return torch.nn.utils.parameters_to_vector(model.parameters())


def validating(*scores):
    """Gives `scores` in turn, then acts as Ctrl-C."""
    remaining = list(scores)

    def validate(model):
        if not remaining:
            raise KeyboardInterrupt
        return remaining.pop(0)

    return validate


def test_a_seed_fixes_the_weights_and_the_loss_falls():
    first, history = fit(build, POINTS, loss, SCHEDULE)
    again, _ = fit(build, POINTS, loss, SCHEDULE)
    other, _ = fit(build, POINTS, loss, Schedule(6, 8, 0.05, seed=1))
    assert weights(first).equal(weights(again))
    assert not weights(first).equal(weights(other))
    assert history[-1].loss < history[0].loss / 3


@pytest.mark.parametrize("scores", [(1, 2, 3, 4, 5, 6), (1, 9, 3, 4, 5, 6)])
def test_an_interrupted_run_ends_as_an_unbroken_one(tmp_path, scores):
    state = tmp_path / "state"
    unbroken, history = fit(build, POINTS, loss, SCHEDULE, validate=validating(*scores))
    with pytest.raises(KeyboardInterrupt):
        fit(build, POINTS, loss, SCHEDULE, validate=validating(*scores[:3]), state_path=state)
    resumed, rest = fit(build, POINTS, loss, SCHEDULE, validate=validating(*scores[3:]), state_path=state)
    assert weights(resumed).equal(weights(unbroken))
    assert rest == history
    assert not state.exists()


def test_the_state_of_another_run_is_not_resumed(tmp_path):
    options = {"state_path": tmp_path / "state"}
    with pytest.raises(KeyboardInterrupt):
        fit(build, POINTS, loss, SCHEDULE, validate=validating(9, 9), identity="old data", **options)
    _, history = fit(build, POINTS, loss, SCHEDULE, validate=lambda model: 1, identity="new data", **options)
    assert [epoch.validation for epoch in history] == [1] * 6


def test_the_best_epoch_is_kept():
    seen = []

    def validate(model):
        seen.append(weights(model))
        return -abs(len(seen) - 2)

    model, _ = fit(build, POINTS, loss, SCHEDULE, validate=validate)
    assert weights(model).equal(seen[1])


def test_a_loss_that_is_not_finite_stops_training():
    with pytest.raises(KgctlError, match="nan in epoch 1"):
        fit(build, [float("nan")], loss, SCHEDULE)


def test_a_checkpoint_keeps_its_configuration_and_images(tmp_path):
    path = tmp_path / "new folder" / "model.safetensors"
    save_checkpoint(path, "toy", {"w": torch.ones(2)}, SCHEDULE, ["vg:2", "vg:1", "vg:2"])
    loaded = load_checkpoint(path, "toy", Schedule)
    assert (loaded.config, loaded.training_images) == (SCHEDULE, ("vg:1", "vg:2"))
    assert loaded.tensors["w"].tolist() == [1, 1]
    with pytest.raises(InputError, match="a toy checkpoint, not a retrieval one"):
        load_checkpoint(path, "retrieval", Schedule)


def test_pickles_cut_files_and_newer_formats_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "model"
    with monkeypatch.context() as later:
        later.setattr(checkpoints, "FORMAT_VERSION", 2)
        save_checkpoint(path, "toy", {"w": torch.ones(9)}, {})
    with pytest.raises(InputError, match="newer kgctl"):
        load_checkpoint(path, "toy", dict)
    for content in (path.read_bytes()[:-4], pickle.dumps({"w": 1}), b""):
        path.write_bytes(content)
        with pytest.raises(InputError, match="not a kgctl checkpoint"):
            load_checkpoint(path, "toy", dict)


def test_text_vectors_follow_meaning_and_not_the_batch():
    from kgctl.models.text import TextEncoder

    encoder = TextEncoder()
    vectors = encoder.encode(["a long sentence about tax law", "dog", "puppy", "dog"])
    assert vectors[1] @ vectors[2] > vectors[1] @ vectors[0] + 0.3
    assert torch.allclose(vectors[3], encoder.encode(["dog"])[0], atol=1e-5)
    assert encoder.encode([]).shape == (0, encoder.width)
