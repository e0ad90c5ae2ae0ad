"""An untrained encoder with one small layer, so that no test downloads a model."""

import pytest

from tests.labels.phrases import CHINESE, CLASS_KEYWORDS, ENGLISH


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    from transformers import BertConfig, BertModel, BertTokenizer

    directory = tmp_path_factory.mktemp("encoder")
    english_cues, chinese_cues = zip(*CLASS_KEYWORDS.values(), strict=True)
    characters = sorted(set("".join([*CHINESE, *chinese_cues])))
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *ENGLISH, *english_cues, *characters]
    BertTokenizer({token: index for index, token in enumerate(tokens)}).save_pretrained(directory)
    config = BertConfig(
        vocab_size=len(tokens),
        num_hidden_layers=1,
        hidden_size=32,
        intermediate_size=32,
        num_attention_heads=2,
    )
    BertModel(config).save_pretrained(directory)
    return str(directory)
