"""Training with transformers' Trainer for a given time, in place of a number of epochs."""

import time

import torch
from transformers import TrainerCallback, TrainingArguments

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
RATES = (5e-5, 5e-5)  # Of encoder and head: the Trainer's default, and SpanMarker's examples'.


class Clock(TrainerCallback):
    def __init__(self, seconds, warmup):
        self.seconds, self.warmup, self.started = seconds, warmup, time.monotonic()

    def share(self):
        return (time.monotonic() - self.started) / self.seconds

    def rate_factor(self, step):
        share = min(self.share(), 1)
        return share / self.warmup if share < self.warmup else (1 - share) / (1 - self.warmup)

    def on_step_end(self, args, state, control, **others):
        control.should_training_stop = self.share() >= 1


def timed(model, options, batch_size, rates=RATES, warmup=0.0, weight_decay=0.0):
    """A Trainer's arguments. The learning rate decays linearly, to zero as the time runs out."""
    clock = Clock(options.seconds, warmup)
    groups = [{"params": [], "lr": rate} for rate in rates]
    for name, weights in model.named_parameters():
        groups[name.startswith("classifier.")]["params"].append(weights)
    optimizer = torch.optim.AdamW(groups, weight_decay=weight_decay, fused=True)
    arguments = TrainingArguments(
        output_dir=str(options.model),
        num_train_epochs=100,
        per_device_train_batch_size=batch_size,
        use_cpu=True,
        bf16=options.precision == "bf16",
        logging_steps=100,
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, clock.rate_factor)
    return {"args": arguments, "optimizers": (optimizer, scheduler), "callbacks": [clock]}
