"""Wrote the logs in this folder, with the tools themselves. No test runs it.

In an empty folder, with torch, lightning, keras, transformers, accelerate, ray[tune] and openevolve installed:

    python write.py lightning keras trainer tune openevolve

Weights, pickles and the machine's paths and names were then taken out. optuna-2.10.db.gz is a study of 40
trials that Optuna 2.10.1 wrote.
"""

import os
import sys
from pathlib import Path

os.environ.update(
    KERAS_BACKEND="torch",
    RAY_USAGE_STATS_ENABLED="0",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_OFFLINE="1",
    DO_NOT_TRACK="1",
)


def _data():
    import torch

    torch.manual_seed(0)
    x = torch.randn(96, 12)
    y = (x[:, 0] + x[:, 1] + torch.randn(96) > 0).long()
    return x, y


def lightning():
    import lightning as pl
    import torch
    from lightning.pytorch.loggers import CSVLogger, TensorBoardLogger

    class Model(pl.LightningModule):
        def __init__(self):
            super().__init__()
            self.net = torch.nn.Sequential(torch.nn.Linear(12, 32), torch.nn.ReLU(), torch.nn.Linear(32, 2))

        def step(self, batch, split):
            out = self.net(batch[0])
            loss = torch.nn.functional.cross_entropy(out, batch[1])
            self.log_dict({f"{split}_acc": (out.argmax(1) == batch[1]).float().mean(), f"{split}_loss": loss})
            return loss

        def training_step(self, batch, _):
            return self.step(batch, "train")

        def validation_step(self, batch, _):
            self.step(batch, "val")

        def test_step(self, batch, index):
            self.step(batch, "test")

        def configure_optimizers(self):
            return torch.optim.Adam(self.parameters(), 0.005)

    rows = list(zip(*_data(), strict=True))
    train, val = (torch.utils.data.DataLoader(part, batch_size=16) for part in (rows[:48], rows[48:]))
    loggers = [CSVLogger("."), TensorBoardLogger(".", "events")]
    trainer = pl.Trainer(max_epochs=12, logger=loggers, log_every_n_steps=2, enable_checkpointing=False)
    trainer.fit(model := Model(), train, val)
    trainer.test(model, val)


def keras():
    import keras

    keras.utils.set_random_seed(0)
    x, y = (part.numpy() for part in _data())
    model = keras.Sequential([keras.layers.Dense(32, "relu"), keras.layers.Dense(1, "sigmoid")])
    model.compile(keras.optimizers.Adam(0.02), "binary_crossentropy", metrics=["accuracy"])
    fit = {"x": x, "y": y, "validation_split": 0.5, "batch_size": 16, "verbose": 0}
    model.fit(**fit, epochs=10, callbacks=[keras.callbacks.CSVLogger("keras.log")])
    for _ in range(2):
        appending = keras.callbacks.CSVLogger("keras-twice.csv", append=True)
        model.fit(**fit, epochs=4, validation_freq=2, callbacks=[appending])


def trainer():
    from transformers import BertConfig, BertForSequenceClassification, Trainer, TrainingArguments

    x, y = _data()
    rows = [{"input_ids": (row > 0).long() + 1, "labels": label} for row, label in zip(x, y, strict=True)]
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    arguments = TrainingArguments(
        "trainer",
        num_train_epochs=6,
        learning_rate=0.02,
        logging_steps=4,
        eval_strategy="epoch",
        save_strategy="epoch",
        save_total_limit=2,
        metric_for_best_model="accuracy",
        load_best_model_at_end=True,
        report_to="none",
    )
    run = Trainer(
        BertForSequenceClassification(BertConfig(vocab_size=4, **sizes)),
        arguments,
        train_dataset=rows[:64],
        eval_dataset=rows[64:],
        compute_metrics=lambda p: {"accuracy": float((p.predictions.argmax(1) == p.label_ids).mean())},
    )
    run.train()
    run.evaluate()
    run.save_state()


def tune():
    import ray
    from ray import tune

    def train(config):
        for step in range(4):
            if config["lr"] > 0.5 and step == 1:
                raise ValueError("diverged")
            tune.report({"val_loss": round(abs(config["lr"] - 0.1) + 1 / (step + 1) + 0.2 * (step == 3), 4)})

    ray.init(num_cpus=1, include_dashboard=False, _node_ip_address="127.0.0.1", object_store_memory=100_000_000)
    results = tune.Tuner(
        train,
        param_space={"lr": tune.grid_search([0.3, 0.1, 0.9])},
        tune_config=tune.TuneConfig(metric="val_loss", mode="min", trial_dirname_creator=lambda t: f"t_{t.trial_id}"),
        run_config=tune.RunConfig(name="tune", storage_path=str(Path.cwd())),
    ).fit()
    results.get_dataframe().to_csv("tune.csv")
    ray.shutdown()


def openevolve():
    """The model is a script of replies."""
    import json
    import threading
    from http.server import BaseHTTPRequestHandler, HTTPServer

    from openevolve import run_evolution
    from openevolve.config import Config, LLMModelConfig

    replies = iter(["X = 3", "X = 0", "X = (", "X = 6", "X = 5", "X = 9"])

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            message = {"role": "assistant", "content": f"```python\n{next(replies)}\n```"}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"index": 0, "message": message}]}).encode())

    server = HTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    Path("first.py").write_text("X = 1\n")
    Path("judge.py").write_text(
        "import runpy\ndef evaluate(path):\n    off = abs(runpy.run_path(path)['X'] - 7)\n"
        "    return {'distance': float(off), 'combined_score': 1 / (1 + off)}\n"
    )
    config = Config(checkpoint_interval=3, diff_based_evolution=False, random_seed=0)
    config.llm.models = config.llm.evaluator_models = [
        LLMModelConfig(
            name="script", api_base=f"http://127.0.0.1:{server.server_port}", api_key="none", retries=0, timeout=20
        )
    ]
    config.evaluator.cascade_evaluation, config.evaluator.max_retries = False, 0
    config.database.log_prompts, config.database.num_islands = False, 1
    run_evolution("first.py", "judge.py", config, iterations=6, output_dir="openevolve", cleanup=False)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        globals()[name]()
