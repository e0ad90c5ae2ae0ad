"""The text models, without a database."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import torch

from graphsec.errors import InputError
from graphsec.labels import model_store
from graphsec.labels.model_registry import get_model_class, get_model_names
from graphsec.labels.models import torch_utils
from graphsec.labels.models.text import attention, encoder, encoder_ensemble
from graphsec.labels.models.text.linear import LinearTextModel
from graphsec.labels.models.text.rules import RuleMatrixModel
from graphsec.schema.tasks import TASKS
from tests.labels.phrases import SETTINGS, build_items
from tests.labels.saved_format import assert_released_format

MODELS = {
    name: task
    for task in TASKS.values()
    for name in get_model_names(task)
    if task.items == "posts" and name != "gnn"
}


@pytest.fixture(autouse=True)
def _reduce_training(monkeypatch):
    monkeypatch.setattr(torch_utils, "MIN_STEPS", 40)
    monkeypatch.setattr(attention, "ENSEMBLE_SIZE", 1)


def build_item(text):
    return build_items(1)[0].with_columns(text=pl.lit(text, pl.String))


@pytest.mark.parametrize("name", MODELS)
def test_model_fits_explains_and_round_trips_in_the_released_format(name, tiny_encoder, tmp_path):
    settings = replace(SETTINGS, encoder=tiny_encoder)
    model = get_model_class(MODELS[name], name)(settings)
    model.fit(*build_items(400))
    test_items, targets = build_items(60, seed=1)
    probabilities = model.predict(test_items)
    assert (probabilities.argmax(axis=1) == targets).mean() > 0.85
    assert probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert model.predict(test_items[:1]) == pytest.approx(probabilities[:1], abs=0.01)
    assert np.isfinite(
        model.predict(pl.concat([build_item("the"), build_item("🙂 " * 9_000)]))
    ).all()

    (reasons,) = model.explain_predictions(build_item("river jackpot street"), np.array([0]))
    assert len(reasons) == 3
    if not isinstance(model, attention.AttentionModel):  # attention may not peak at the cue
        assert max(reasons, key=lambda reason: reason[1])[0].startswith("jackpot")

    directory = tmp_path / "model"
    manifest = model_store.Manifest(name, settings)
    model_store.save_model(model_store.TrainedModel(manifest, model), directory)
    assert_released_format(directory, MODELS[name], name)
    loaded = model_store.load_model(directory, MODELS[name], name, settings)
    assert loaded.predict(test_items) == pytest.approx(probabilities, abs=1e-5)


@pytest.mark.parametrize("model_class", [LinearTextModel, attention.AttentionModel])
def test_fine_tuning_learns_new_cues_and_retains_the_old(model_class, tmp_path):
    base, tuned = model_class(SETTINGS), model_class(SETTINGS)
    base.fit(*build_items(400))
    base.save(tmp_path)
    tuned.load(tmp_path)
    tuned.fit(*build_items(40, cues={"abnormal": ("bridge",) * 2, "normal": ("garden",) * 2}))
    test_items, targets = build_items(60, seed=1)
    assert (tuned.predict(test_items).argmax(axis=1) == targets).mean() > 0.85
    probe = pl.concat([build_item("bridge city"), build_item("garden city")])
    assert np.diff(tuned.predict(probe)[:, 1]) > np.diff(base.predict(probe)[:, 1])


def test_rule_matrix_contains_relative_frequencies_and_their_difference():
    model = RuleMatrixModel(SETTINGS)
    model.fit(pl.DataFrame({"text": ["win big", "win now", "see you now"]}), np.array([0, 0, 1]))
    rows = {token: rest for token, *rest in model.matrix.drop("evidence").iter_rows()}
    assert rows["[win]"] == pytest.approx([0, 2 / 4, -2 / 4])
    assert rows["[now]"] == pytest.approx([1 / 3, 1 / 4, 1 / 3 - 1 / 4])


def test_rules_classify_an_unseen_word_by_its_segments():
    model = RuleMatrixModel(SETTINGS)
    model.fit(*build_items(200))
    probe = pl.concat([build_item("jackpots"), build_item("weathered")])
    assert model.predict(probe).argmax(1).tolist() == [0, 1]


def test_user_words_match_at_word_boundaries_or_as_chinese_substrings():
    model = RuleMatrixModel(replace(SETTINGS, words=("cash", "Free money", "代开发票", "c++")))
    model.fit(build_items(1)[0].clear(), np.array([], int))
    hits = ["CASH!", "get free   money", "专业代开发票了", "要cash吗", "I like C++"]
    misses = ["cashew", "money free", "发票", "c"]
    assert model.predict(pl.DataFrame({"text": hits + misses}))[:, 0].tolist() == [1] * 5 + [0] * 4


def test_attention_takes_keywords_from_the_category_then_the_event_then_all_posts():
    model = attention.AttentionModel(SETTINGS)
    model.fit(*build_items(20))
    texts = ["lava flows downhill", "tremor shakes houses", "nothing notable happened"]
    contexts = {"event_category": ["volcano", None, None], "event": ["etna", "quake", None]}
    model.predict(pl.DataFrame({"text": texts} | contexts))
    assert {name: set(words) for name, words in model.keywords.items()} == {
        "volcano": set(texts[0].split()),
        "quake": set(texts[1].split()),
        "": set(" ".join(texts).split()),
    }


def test_cascade_encodes_only_high_score_and_low_margin_posts(tiny_encoder, monkeypatch):
    monkeypatch.setattr(encoder_ensemble, "MAX_ENCODED_POSTS", 40)
    model = encoder_ensemble.EncoderEnsemble(replace(SETTINGS, encoder=tiny_encoder))
    model.fit(*build_items(40))
    posts, _ = build_items(200, seed=1)
    model.sampled_posts = posts.with_columns(weight=1)
    linear_scores = model.linear.predict(posts)[:, 0]
    changed = model.predict(posts)[:, 0] != linear_scores
    assert 20 <= changed.sum() <= 44
    assert changed[[linear_scores.argmax(), abs(linear_scores - 0.5).argmin()]].all()
    assert not changed[linear_scores.argmin()]


def test_default_encoder_is_multilingual_unless_texts_are_english_or_chinese():
    english = ["The river is over the road by the old mill tonight"] * 9
    italian = "Forte scossa sentita adesso qui vicino Modena siamo tutti fuori"
    chinese, japanese = "河水漫过了公路", "川の水が道路にあふれた"
    assert encoder.select_default_encoder(pl.Series(english)) == (encoder.ENGLISH_ENCODER, None)
    assert encoder.select_default_encoder(pl.Series([chinese])) == (encoder.CHINESE_ENCODER, 4)
    for texts in ([*english, chinese], [*english, italian], [japanese]):
        assert encoder.select_default_encoder(pl.Series(texts)) == (
            encoder.MULTILINGUAL_ENCODER,
            None,
        )


def test_cpu_training_sample_oversamples_the_rare_class(monkeypatch):
    monkeypatch.setattr(torch_utils, "get_device", lambda: torch.device("cpu"))
    monkeypatch.setattr(encoder, "MAX_CPU_TOKENS", 300)
    targets = np.repeat([0, 1], [995, 5])
    rows = encoder.sample_training_rows(np.full(1_000, 10), targets, seed=0)
    assert np.bincount(targets[rows]).tolist() == [20, 10]
    assert encoder.sample_training_rows(np.ones(6), targets[-8:-2], seed=0).tolist() == [*range(6)]


def test_witness_features_transfer_from_english_to_other_languages(tmp_path):
    settings = replace(SETTINGS, task="witness")
    first_hand = ["I can see smoke from my window", "we felt it here", "my street is flooded now"]
    second_hand = ["Police say ten dead", "Prayers for the victims", "Breaking news on the toll"]
    model = LinearTextModel(settings)
    model.fit(pl.DataFrame({"text": (first_hand + second_hand) * 9}), np.repeat([0, 1] * 9, 3))
    texts = [
        "Veo humo desde mi casa",
        "我在楼下看到了",
        "Diez muertos",
        "据悉十人死亡",
    ]
    probe = pl.DataFrame({"text": texts})
    assert min(model.predict(probe)[:2, 0]) > max(model.predict(probe)[2:, 0])

    model.save(tmp_path)
    tuned = model_store.load_model(tmp_path, TASKS["witness"], "linear", settings)
    tuned.fit(*build_items(40))  # inserts n-gram columns before the witness feature columns
    assert min(tuned.predict(probe)[:2, 0]) > max(tuned.predict(probe)[2:, 0])


def test_unavailable_encoder_raises_an_input_error(tmp_path):
    with pytest.raises(InputError, match="Cannot load the encoder"):
        encoder_ensemble.EncoderEnsemble(replace(SETTINGS, encoder=str(tmp_path))).fit(
            *build_items(4)
        )
