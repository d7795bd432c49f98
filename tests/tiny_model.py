"""A model that is only a small gate: it flags 火事 and is trained in a moment."""

from classifier.card import ModelCard
from classifier.labels import Example, Verdict


def save_tiny_model(folder, name="tiny", lead="火事"):
    import torch

    from classifier.model import Model
    from classifier.models.gate import Gate, GateConfig
    from classifier.models.inputs import NetworkInput
    from classifier.training.loop import TrainingSchedule
    from classifier.training.supervised import LabelledInputs, train_network

    examples = [Example(f"{lead}だ", Verdict.LEAD), Example(f"隣が{lead}", Verdict.LEAD)]
    examples += [Example(text, Verdict.NOISE) for text in ("おはよう", "隣が留守", "昼だ", "")]
    torch.manual_seed(0)
    gate = Gate(GateConfig(bits=14))
    data = LabelledInputs.of([NetworkInput(example.text) for example in examples], examples)
    train_network(gate, data, TrainingSchedule(epochs=40, learning_rate=0.05), seed=0)
    Model.of(ModelCard(name), [gate]).save(folder)
    return folder
