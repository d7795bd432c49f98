import os
import subprocess
import sys
from dataclasses import replace

import pytest
import torch

from classifier.models.attention import Attention, AttentionConfig, AttentionNetwork
from classifier.models.fast_attention import FastAttentionNetwork
from classifier.models.heads import ALL_OUTPUTS, FINER_COLUMNS
from classifier.models.inputs import NetworkInput

POSTS = [
    NetworkInput(text) for text in ("", "隣の家が火事だ", "煙", "", "電車が動かない " * 30 + "𠮷")
]


@pytest.mark.parametrize("attention", Attention)
@pytest.mark.parametrize("word_vectors", [False, True])
def test_it_agrees_with_the_trained_network_in_any_order(attention, word_vectors, tiny_vectors):
    torch.manual_seed(0)
    config = AttentionConfig("隣の家が火事だ煙電車", attention, outputs=ALL_OUTPUTS)
    config = replace(config, word_vectors=word_vectors, max_pooling=word_vectors)
    trained = AttentionNetwork(config, tiny_vectors).eval()
    if word_vectors:
        torch.nn.init.normal_(trained.word_projection.weight, std=0.3)
    with torch.inference_mode():
        expected, quick = trained.read(POSTS), FastAttentionNetwork(trained).eval().read(POSTS)
    errors = (quick.logits - expected.logits).abs()
    assert errors[:, : FINER_COLUMNS.start].max() < 0.002
    assert errors.max() < (0.015 if config.max_pooling else 0.002)  # detectors read 8-bit states
    torch.testing.assert_close(quick.attention, expected.attention, atol=0.005, rtol=0)


def test_a_post_is_judged_the_same_in_any_company(tiny_model):
    quick = FastAttentionNetwork(tiny_model.networks[2])
    alone = torch.cat([quick.judge([post]).logits for post in POSTS])
    torch.testing.assert_close(quick.judge(POSTS).logits, alone, atol=1e-4, rtol=0)


def test_the_runtime_keeps_no_device_id_to_report_with(tmp_path):
    script = """
from classifier.models.attention import AttentionConfig, AttentionNetwork
from classifier.models.fast_attention import FastAttentionNetwork
FastAttentionNetwork(AttentionNetwork(AttentionConfig("火")))
"""
    subprocess.run(
        [sys.executable, "-c", script],
        env={"HOME": str(tmp_path), "PATH": os.environ["PATH"]},
        check=True,
    )
    assert not [path for path in tmp_path.rglob("*") if "onnxruntime" in str(path)]
