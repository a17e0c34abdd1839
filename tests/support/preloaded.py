"""What is slow to load. The fork server of `forked.py` imports this once."""

import gc
import importlib

from hamkeep.trainer.features.spelling import dictionary_words

for name in (
    "cli.main",
    "cli.doctor.servers",
    "daemon.learning.retrain",
    "daemon.report.chart",
    "daemon.report.delivery",
):
    importlib.import_module(f"hamkeep.{name}")
dictionary_words()
gc.freeze()
